"""The kernel in plain Python."""

import kernelcast as kc


def add(a, b, out):
    i = kc.global_id(0)
    out[i] = a[i] + b[i]
