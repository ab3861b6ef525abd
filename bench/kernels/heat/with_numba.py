"""The kernel in Numba."""

from numba import prange
from numba_options import kernel


@kernel
def heat(u, out, rate):
    planes, rows, columns = u.shape
    for i in prange(planes):
        for j in range(rows):
            for k in range(columns):
                around = u[max(i - 1, 0), j, k] + u[min(i + 1, planes - 1), j, k]
                around += u[i, max(j - 1, 0), k] + u[i, min(j + 1, rows - 1), k]
                around += u[i, j, max(k - 1, 0)] + u[i, j, min(k + 1, columns - 1)]
                out[i, j, k] = u[i, j, k] + rate * (around - 6 * u[i, j, k])
