"""The kernel in Numba."""

from numba import float32 as f32
from numba import prange
from numba_options import kernel


@kernel
def matvec(a, x, out):
    for i in prange(len(out)):
        total = f32(0)
        for j in range(a.shape[1]):
            total += a[i, j] * x[j]
        out[i] = total
