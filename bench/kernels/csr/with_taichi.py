"""The kernel in Taichi."""

import taichi as ti


@ti.kernel
def csr(
    starts: ti.template(),
    columns: ti.template(),
    values: ti.template(),
    x: ti.template(),
    out: ti.template(),
):
    for row in out:
        total = 0.0
        for at in range(starts[row], starts[row + 1]):
            total += values[at] * x[columns[at]]
        out[row] = total
