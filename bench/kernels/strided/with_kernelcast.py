"""The kernel in plain Python."""

import math

import kernelcast as kc


def strided(x, y, out):
    i = kc.global_id(0)
    out[i] = math.sqrt(x[i] ** 2 + y[i] ** 2)
