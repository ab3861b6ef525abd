"""The kernel in plain Python."""

import kernelcast as kc


def life(cells, out):
    y, x = kc.global_id(0), kc.global_id(1)
    around = cells[y - 1, x - 1] + cells[y - 1, x] + cells[y - 1, x + 1]
    around += cells[y, x - 1] + cells[y, x + 1]
    around += cells[y + 1, x - 1] + cells[y + 1, x] + cells[y + 1, x + 1]
    out[y, x] = around == 3 or (around == 2 and cells[y, x] != 0)
