"""The kernel in plain Python."""

import kernelcast as kc


def matmul(a, b, out):
    i, j = kc.global_id(0), kc.global_id(1)
    total = 0.0
    for k in range(a.shape[1]):
        total += a[i, k] * b[k, j]
    out[i, j] = total
