"""The kernel in plain Python."""

import math

import kernelcast as kc


def pairwise(a, b, out):
    i, j = kc.global_id(0), kc.global_id(1)
    total = 0.0
    for k in range(a.shape[1]):
        total += (a[i, k] - b[j, k]) ** 2
    out[i, j] = math.sqrt(total)
