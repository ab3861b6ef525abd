"""The kernel in Taichi."""

import taichi as ti


@ti.kernel
def mandelbrot(steps: ti.template(), left: ti.f32, top: ti.f32, pixel: ti.f32, limit: ti.i32):
    for row, column in steps:
        cx, cy = left + column * pixel, top + row * pixel
        x, y, count = 0.0, 0.0, 0
        while count < limit and x * x + y * y <= 4:
            x, y = x * x - y * y + cx, 2 * x * y + cy
            count += 1
        steps[row, column] = count
