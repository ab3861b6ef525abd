"""The kernel in Numba-CUDA."""

from numba import uint8
from numba_cuda_options import cuda, kernel


@kernel
def life(cells, out):
    x, y = cuda.grid(2)
    if x >= cells.shape[1] - 2 or y >= cells.shape[0] - 2:
        return
    around = cells[y, x] + cells[y, x + 1] + cells[y, x + 2] + cells[y + 1, x] + cells[y + 1, x + 2]
    around = uint8(around + cells[y + 2, x] + cells[y + 2, x + 1] + cells[y + 2, x + 2])
    out[y + 1, x + 1] = (around == 3) | ((around == 2) & (cells[y + 1, x + 1] != 0))
