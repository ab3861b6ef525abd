"""The kernel in Numba."""

from numba import float32 as f32
from numba import prange
from numba_options import kernel


@kernel
def matmul(a, b, out):
    for i in prange(out.shape[0]):
        for j in range(out.shape[1]):
            total = f32(0)
            for k in range(a.shape[1]):
                total += a[i, k] * b[k, j]
            out[i, j] = total
