"""The kernel in Numba."""

from numba import prange, uint32
from numba_options import kernel


@kernel
def fnv(data, out):
    for i in prange(len(out)):
        h = uint32(2166136261)
        for j in range(data.shape[1]):
            h = uint32((h ^ data[i, j]) * uint32(16777619))
        out[i] = h
