"""The kernel in Taichi."""

import taichi as ti


@ti.kernel
def triad(a: ti.template(), b: ti.template(), out: ti.template(), scale: ti.f32):
    for i in out:
        out[i] = a[i] + scale * b[i]
