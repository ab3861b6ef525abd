"""The kernel in Numba."""

import math

from numba import prange
from numba_options import kernel


@kernel
def strided(x, y, out):
    for i in prange(len(out)):
        out[i] = math.sqrt(x[i] * x[i] + y[i] * y[i])
