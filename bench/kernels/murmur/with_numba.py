"""The kernel in Numba."""

from numba import prange, uint32
from numba_options import kernel


@kernel
def murmur(keys, out, buckets):
    for i in prange(len(keys)):
        h = keys[i]
        h = uint32((h ^ h >> uint32(16)) * uint32(0x85EBCA6B))
        h = uint32((h ^ h >> uint32(13)) * uint32(0xC2B2AE35))
        out[i] = uint32(h ^ h >> uint32(16)) % uint32(buckets)
