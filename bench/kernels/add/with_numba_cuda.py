"""The kernel in Numba-CUDA."""

from numba_cuda_options import cuda, kernel


@kernel
def add(a, b, out):
    i = cuda.grid(1)
    if i < len(out):
        out[i] = a[i] + b[i]
