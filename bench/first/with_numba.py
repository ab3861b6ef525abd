"""A first result from Numba."""

import numba


@numba.njit(parallel=True)
def run(a, b, out):
    for i in numba.prange(len(out)):
        out[i] = a[i] + b[i]
