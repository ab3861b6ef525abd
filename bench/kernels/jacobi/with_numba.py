"""The kernel in Numba."""

from numba import float32 as f32
from numba import prange
from numba_options import kernel


@kernel
def jacobi(grid, out):
    rows, columns = grid.shape
    for i in prange(rows):
        up, down = max(i - 1, 0), min(i + 1, rows - 1)
        for j in range(columns):
            left, right = max(j - 1, 0), min(j + 1, columns - 1)
            out[i, j] = f32(0.25) * (grid[up, j] + grid[down, j] + grid[i, left] + grid[i, right])
