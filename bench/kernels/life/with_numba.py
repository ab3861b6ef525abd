"""The kernel in Numba."""

from numba import prange, uint8
from numba_options import kernel


@kernel
def life(cells, out):
    # Indices that are plainly not negative, and no branch, let the inner loop be vectorised.
    for y in prange(cells.shape[0] - 2):
        above, row, below, result = cells[y], cells[y + 1], cells[y + 2], out[y + 1]
        for x in range(cells.shape[1] - 2):
            around = above[x] + above[x + 1] + above[x + 2] + row[x] + row[x + 2]
            around = uint8(around + below[x] + below[x + 1] + below[x + 2])
            result[x + 1] = (around == 3) | ((around == 2) & (row[x + 1] != 0))
