"""The kernel in Numba."""

from numba import prange
from numba_options import kernel


@kernel
def fortran(a, x, y, out):
    for j in prange(len(y)):
        for i in range(len(x)):
            out[i, j] = a[i, j] + x[i] * y[j]
