"""The kernel in Numba."""

from numba import float32 as f32
from numba import prange
from numba_options import kernel


@kernel
def mandelbrot(steps, left, top, pixel, limit):
    for row in prange(steps.shape[0]):
        for column in range(steps.shape[1]):
            cx, cy = left + f32(column) * pixel, top + f32(row) * pixel
            x = y = f32(0)
            count = 0
            while count < limit and x * x + y * y <= f32(4):
                x, y = x * x - y * y + cx, f32(2) * x * y + cy
                count += 1
            steps[row, column] = count
