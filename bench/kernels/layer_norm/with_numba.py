"""The kernel in Numba."""

import math

from numba import float32 as f32
from numba import prange
from numba_options import kernel


@kernel
def layer_norm(x, gain, bias, out):
    columns = x.shape[1]
    for i in prange(len(x)):
        total = f32(0)
        for j in range(columns):
            total += x[i, j]
        mean = total / f32(columns)
        variance = f32(0)
        for j in range(columns):
            variance += (x[i, j] - mean) * (x[i, j] - mean)
        scale = f32(1) / math.sqrt(variance / f32(columns) + f32(1e-5))
        for j in range(columns):
            out[i, j] = (x[i, j] - mean) * scale * gain[j] + bias[j]
