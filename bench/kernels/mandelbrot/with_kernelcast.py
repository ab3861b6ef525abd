"""The kernel in plain Python."""

import kernelcast as kc


def mandelbrot(steps, left, top, pixel, limit):
    row, column = kc.global_id(0), kc.global_id(1)
    cx, cy = left + column * pixel, top + row * pixel
    x = y = 0.0
    count = 0
    while count < limit and x * x + y * y <= 4:
        x, y = x * x - y * y + cx, 2 * x * y + cy
        count += 1
    steps[row, column] = count
