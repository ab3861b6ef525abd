"""A first result from Taichi. After the first process, the kernel comes from its disk cache."""

import taichi as ti

ti.init(arch=ti.cpu)


@ti.kernel
def run(a: ti.types.ndarray(), b: ti.types.ndarray(), out: ti.types.ndarray()):
    for i in out:
        out[i] = a[i] + b[i]
