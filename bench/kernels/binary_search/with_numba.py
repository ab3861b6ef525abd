"""The kernel in Numba."""

from numba import prange
from numba_options import kernel


@kernel
def binary_search(keys, queries, out):
    for i in prange(len(out)):
        low, high = 0, len(keys)
        while low < high:
            middle = (low + high) // 2
            if keys[middle] < queries[i]:
                low = middle + 1
            else:
                high = middle
        out[i] = low
