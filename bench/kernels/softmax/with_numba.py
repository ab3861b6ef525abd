"""The kernel in Numba."""

import math

from numba import float32 as f32
from numba import prange
from numba_options import kernel


@kernel
def softmax(x, out):
    columns = x.shape[1]
    for i in prange(len(x)):
        largest = x[i, 0]
        for j in range(1, columns):
            largest = max(largest, x[i, j])
        total = f32(0)
        for j in range(columns):
            power = math.exp(x[i, j] - largest)
            out[i, j] = power
            total += power
        for j in range(columns):
            out[i, j] /= total
