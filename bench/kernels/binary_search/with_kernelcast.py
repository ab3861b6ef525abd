"""The kernel in plain Python."""

import kernelcast as kc


def binary_search(keys, queries, out):
    i = kc.global_id(0)
    low, high = 0, len(keys)
    while low < high:
        middle = (low + high) // 2
        if keys[middle] < queries[i]:
            low = middle + 1
        else:
            high = middle
    out[i] = low
