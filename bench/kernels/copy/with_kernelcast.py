"""The kernel in plain Python."""

import kernelcast as kc


def copy(a, out):
    i = kc.global_id(0)
    out[i] = a[i]
