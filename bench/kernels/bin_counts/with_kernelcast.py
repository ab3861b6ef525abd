"""The kernel in plain Python."""

import math

import kernelcast as kc


def bin_counts(values, counts, low, width):
    i = kc.global_id(0)
    place = math.floor((values[i] - low) / width)
    if 0 <= place < len(counts):
        counts[place] += 1
