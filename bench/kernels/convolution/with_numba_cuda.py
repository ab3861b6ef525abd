"""The kernel in Numba-CUDA."""

from numba import float32 as f32
from numba import int32, uint32
from numba_cuda_options import cuda, kernel


@kernel
def convolution(image, weights, out, width):
    x, y = cuda.grid(2)
    rows, columns = int32(image.shape[0]), int32(image.shape[1])
    if x >= columns or y >= rows:
        return
    # Clamps in 32 bits, and indices that are plainly not negative, shorten the inner loop.
    total = f32(0)
    for i in range(width):
        row = uint32(min(max(int32(y + i - width // 2), int32(0)), int32(rows - 1)))
        for j in range(width):
            column = uint32(min(max(int32(x + j - width // 2), int32(0)), int32(columns - 1)))
            total += weights[i, j] * image[row, column]
    out[y, x] = total
