"""The kernel in Numba-CUDA."""

from numba import float32 as f32
from numba import uint32
from numba_cuda_options import cuda, kernel


@kernel
def csr(starts, columns, values, x, out):
    row = cuda.grid(1)
    if row >= len(out):
        return
    total = f32(0)
    for at in range(starts[row], starts[row + 1]):
        total += values[uint32(at)] * x[uint32(columns[uint32(at)])]
    out[row] = total
