"""The kernel in plain Python."""

import kernelcast as kc


def matvec(a, x, out):
    i = kc.global_id(0)
    total = 0.0
    for j in range(a.shape[1]):
        total += a[i, j] * x[j]
    out[i] = total
