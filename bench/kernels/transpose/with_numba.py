"""The kernel in Numba."""

from numba import prange
from numba_options import kernel


@kernel
def transpose(a, out):
    for i in prange(out.shape[0]):
        for j in range(out.shape[1]):
            out[i, j] = a[j, i]
