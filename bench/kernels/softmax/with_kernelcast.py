"""The kernel in plain Python."""

import math

import kernelcast as kc


def softmax(x, out):
    i = kc.global_id(0)
    columns = x.shape[1]
    largest = x[i, 0]
    for j in range(1, columns):
        largest = max(largest, x[i, j])
    total = 0.0
    for j in range(columns):
        power = math.exp(x[i, j] - largest)
        out[i, j] = power
        total += power
    for j in range(columns):
        out[i, j] /= total
