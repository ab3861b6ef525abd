"""A first result from Kernelcast."""

import kernelcast as kc


@kc.kernel
def add(a, b, out):
    i = kc.global_id(0)
    out[i] = a[i] + b[i]


def run(a, b, out):
    add.execute(len(out), a, b, out)
