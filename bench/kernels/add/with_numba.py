"""The kernel in Numba."""

from numba import prange
from numba_options import kernel


@kernel
def add(a, b, out):
    for i in prange(len(out)):
        out[i] = a[i] + b[i]
