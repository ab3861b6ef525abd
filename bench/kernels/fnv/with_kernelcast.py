"""The kernel in plain Python."""

import kernelcast as kc


def fnv(data, out):
    i = kc.global_id(0)
    h = 2166136261
    for j in range(data.shape[1]):
        h = ((h ^ data[i, j]) * 16777619) & 0xFFFFFFFF
    out[i] = h
