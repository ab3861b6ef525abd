"""The kernel in Taichi."""

import taichi as ti


@ti.kernel
def add(a: ti.template(), b: ti.template(), out: ti.template()):
    for i in out:
        out[i] = a[i] + b[i]
