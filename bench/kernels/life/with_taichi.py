"""The kernel in Taichi."""

import taichi as ti


@ti.kernel
def life(cells: ti.template(), out: ti.template()):
    for y in range(1, cells.shape[0] - 1):
        for x in range(1, cells.shape[1] - 1):
            around = cells[y - 1, x - 1] + cells[y - 1, x] + cells[y - 1, x + 1]
            around += cells[y, x - 1] + cells[y, x + 1]
            around += cells[y + 1, x - 1] + cells[y + 1, x] + cells[y + 1, x + 1]
            out[y, x] = ti.u8((around == 3) | ((around == 2) & (cells[y, x] != 0)))
