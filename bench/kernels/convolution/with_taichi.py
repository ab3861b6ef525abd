"""The kernel in Taichi."""

import taichi as ti


@ti.kernel
def convolution(image: ti.template(), weights: ti.template(), out: ti.template(), width: ti.i32):
    for y, x in out:
        total = 0.0
        for i in range(width):
            row = ti.min(ti.max(y + i - width // 2, 0), image.shape[0] - 1)
            for j in range(width):
                column = ti.min(ti.max(x + j - width // 2, 0), image.shape[1] - 1)
                total += weights[i, j] * image[row, column]
        out[y, x] = total
