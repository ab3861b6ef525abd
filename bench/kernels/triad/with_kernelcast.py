"""The kernel in plain Python."""

import kernelcast as kc


def triad(a, b, out, scale):
    i = kc.global_id(0)
    out[i] = a[i] + scale * b[i]
