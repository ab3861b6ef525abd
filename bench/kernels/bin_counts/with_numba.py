"""The kernel in Numba."""

import math

import numpy as np
from numba import get_num_threads, prange
from numba_options import kernel


@kernel
def count_in_parts(values, counts, low, width, parts):
    own = np.zeros((parts, len(counts) + 16), counts.dtype)  # a cache line apart
    for part in prange(parts):
        for value in values[len(values) * part // parts : len(values) * (part + 1) // parts]:
            place = math.floor((value - low) / width)
            if 0 <= place < len(counts):
                own[part, place] += 1
    for place in range(len(counts)):
        for part in range(parts):
            counts[place] += own[part, place]


def bin_counts(values, counts, low, width):
    """Numba has no atomics on the CPU, so each thread counts in bins of its own."""
    count_in_parts(values, counts, low, width, get_num_threads())
