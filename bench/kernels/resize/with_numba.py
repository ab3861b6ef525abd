"""The kernel in Numba."""

from numba import float32 as f32
from numba import prange
from numba_options import kernel


@kernel
def resize(image, out):
    rows, columns = image.shape
    down, across = f32((rows - 1) / (out.shape[0] - 1)), f32((columns - 1) / (out.shape[1] - 1))
    for i in prange(out.shape[0]):
        for j in range(out.shape[1]):
            y, x = f32(i) * down, f32(j) * across
            top, left = int(y), int(x)
            bottom, right = min(top + 1, rows - 1), min(left + 1, columns - 1)
            dy, dx = y - f32(top), x - f32(left)
            upper = image[top, left] * (f32(1) - dx) + image[top, right] * dx
            lower = image[bottom, left] * (f32(1) - dx) + image[bottom, right] * dx
            out[i, j] = upper * (f32(1) - dy) + lower * dy
