"""The kernel in plain Python."""

import kernelcast as kc


def jacobi(grid, out):
    i, j = kc.global_id(0), kc.global_id(1)
    rows, columns = grid.shape
    up, down = max(i - 1, 0), min(i + 1, rows - 1)
    left, right = max(j - 1, 0), min(j + 1, columns - 1)
    out[i, j] = 0.25 * (grid[up, j] + grid[down, j] + grid[i, left] + grid[i, right])
