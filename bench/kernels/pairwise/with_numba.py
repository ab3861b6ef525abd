"""The kernel in Numba."""

import math

from numba import float32 as f32
from numba import prange
from numba_options import kernel


@kernel
def pairwise(a, b, out):
    for i in prange(len(a)):
        for j in range(len(b)):
            total = f32(0)
            for k in range(a.shape[1]):
                apart = a[i, k] - b[j, k]
                total += apart * apart
            out[i, j] = math.sqrt(total)
