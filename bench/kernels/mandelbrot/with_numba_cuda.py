"""The kernel in Numba-CUDA."""

from numba import float32 as f32
from numba import int32
from numba_cuda_options import cuda, kernel


@kernel
def mandelbrot(steps, left, top, pixel, limit):
    column, row = cuda.grid(2)
    if column >= steps.shape[1] or row >= steps.shape[0]:
        return
    cx, cy = left + f32(column) * pixel, top + f32(row) * pixel
    x = y = f32(0)
    count = int32(0)
    while count < limit and x * x + y * y <= f32(4):
        x, y = x * x - y * y + cx, f32(2) * x * y + cy
        count = int32(count + 1)
    steps[row, column] = count
