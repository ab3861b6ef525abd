"""The kernel in plain Python."""

import math

import kernelcast as kc


def layer_norm(x, gain, bias, out):
    i = kc.global_id(0)
    columns = x.shape[1]
    mean = 0.0
    for j in range(columns):
        mean += x[i, j]
    mean /= columns
    variance = 0.0
    for j in range(columns):
        variance += (x[i, j] - mean) ** 2
    scale = 1 / math.sqrt(variance / columns + 1e-5)
    for j in range(columns):
        out[i, j] = (x[i, j] - mean) * scale * gain[j] + bias[j]
