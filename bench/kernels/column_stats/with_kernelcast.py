"""The kernel in plain Python."""

import math

import kernelcast as kc


def column_stats(table, means, deviations):
    j = kc.global_id(0)
    rows = table.shape[0]
    total = squares = 0.0
    for i in range(rows):
        total += table[i, j]
        squares += table[i, j] ** 2
    mean = total / rows
    means[j] = mean
    deviations[j] = math.sqrt(squares / rows - mean**2)
