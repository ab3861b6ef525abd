"""The kernel in Numba."""

import math

from numba import float32 as f32
from numba import prange
from numba_options import kernel


@kernel
def column_stats(table, means, deviations):
    rows = table.shape[0]
    for j in prange(len(means)):
        total = squares = f32(0)
        for i in range(rows):
            total += table[i, j]
            squares += table[i, j] * table[i, j]
        mean = total / f32(rows)
        means[j] = mean
        deviations[j] = math.sqrt(squares / f32(rows) - mean * mean)
