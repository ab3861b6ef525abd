"""The kernel in Numba."""

from numba import prange
from numba_options import kernel


@kernel
def argmax(scores, out):
    for i in prange(len(out)):
        best, largest = 0, scores[i, 0]
        for j in range(1, scores.shape[1]):
            if scores[i, j] > largest:
                best, largest = j, scores[i, j]
        out[i] = best
