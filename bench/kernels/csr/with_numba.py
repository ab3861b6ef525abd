"""The kernel in Numba."""

from numba import float32 as f32
from numba import prange
from numba_options import kernel


@kernel
def csr(starts, columns, values, x, out):
    for row in prange(len(out)):
        total = f32(0)
        for at in range(starts[row], starts[row + 1]):
            total += values[at] * x[columns[at]]
        out[row] = total
