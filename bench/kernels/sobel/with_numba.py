"""The kernel in Numba."""

from numba import prange
from numba_options import kernel


@kernel
def sobel(image, out):
    rows, columns = image.shape
    for y in prange(rows):
        up, down = max(y - 1, 0), min(y + 1, rows - 1)
        for x in range(columns):
            left, right = max(x - 1, 0), min(x + 1, columns - 1)
            gx = image[up, right] + 2 * image[y, right] + image[down, right]
            gx -= image[up, left] + 2 * image[y, left] + image[down, left]
            gy = image[down, left] + 2 * image[down, x] + image[down, right]
            gy -= image[up, left] + 2 * image[up, x] + image[up, right]
            out[y, x] = min(abs(gx) + abs(gy), 255)
