"""The kernel in Numba."""

from numba import prange
from numba_options import kernel


@kernel
def substring(text, pattern, out):
    for row in prange(len(out)):
        found = -1
        for start in range(text.shape[1] - len(pattern) + 1):
            k = 0
            while k < len(pattern) and text[row, start + k] == pattern[k]:
                k += 1
            if k == len(pattern):
                found = start
                break
        out[row] = found
