"""The kernel in plain Python."""

import kernelcast as kc


def fortran(a, x, y, out):
    i, j = kc.global_id(0), kc.global_id(1)
    out[i, j] = a[i, j] + x[i] * y[j]
