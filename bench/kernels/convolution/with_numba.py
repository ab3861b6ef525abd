"""The kernel in Numba."""

from numba import float32 as f32
from numba import prange
from numba_options import kernel


@kernel
def convolution(image, weights, out, width):
    rows, columns = image.shape
    for y in prange(rows):
        for x in range(columns):
            total = f32(0)
            for i in range(width):
                row = min(max(y + i - width // 2, 0), rows - 1)
                for j in range(width):
                    column = min(max(x + j - width // 2, 0), columns - 1)
                    total += weights[i, j] * image[row, column]
            out[y, x] = total
