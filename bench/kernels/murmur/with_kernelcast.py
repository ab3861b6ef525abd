"""The kernel in plain Python."""

import kernelcast as kc


def murmur(keys, out, buckets):
    i = kc.global_id(0)
    h = int(keys[i])
    h ^= h >> 16
    h = (h * 0x85EBCA6B) & 0xFFFFFFFF
    h ^= h >> 13
    h = (h * 0xC2B2AE35) & 0xFFFFFFFF
    h ^= h >> 16
    out[i] = h % buckets
