"""The kernel in Taichi."""

import taichi as ti


@ti.kernel
def matmul(a: ti.template(), b: ti.template(), out: ti.template()):
    for i, j in out:
        total = 0.0
        for k in range(a.shape[1]):
            total += a[i, k] * b[k, j]
        out[i, j] = total
