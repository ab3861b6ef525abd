"""The kernel in Numba."""

from numba import prange
from numba_options import kernel


@kernel
def triad(a, b, out, scale):
    for i in prange(len(out)):
        out[i] = a[i] + scale * b[i]
