"""The kernel in Numba-CUDA."""

from numba import float32 as f32
from numba_cuda_options import cuda, kernel


@kernel
def matmul(a, b, out):
    j, i = cuda.grid(2)
    if j >= out.shape[1] or i >= out.shape[0]:
        return
    total = f32(0)
    for k in range(a.shape[1]):
        total += a[i, k] * b[k, j]
    out[i, j] = total
