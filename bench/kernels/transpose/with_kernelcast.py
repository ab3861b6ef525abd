"""The kernel in plain Python."""

import kernelcast as kc


def transpose(a, out):
    i, j = kc.global_id(0), kc.global_id(1)
    out[i, j] = a[j, i]
