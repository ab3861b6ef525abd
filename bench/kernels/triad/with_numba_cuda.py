"""The kernel in Numba-CUDA."""

from numba_cuda_options import cuda, kernel


@kernel
def triad(a, b, out, scale):
    i = cuda.grid(1)
    if i < len(out):
        out[i] = a[i] + scale * b[i]
