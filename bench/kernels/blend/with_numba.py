"""The kernel in Numba."""

from numba import prange, uint32
from numba_options import kernel


@kernel
def blend(front, back, alpha, out):
    for y in prange(out.shape[0]):
        for x in range(out.shape[1]):
            a = alpha[y, x]
            out[y, x] = uint32(front[y, x] * a + back[y, x] * (255 - a) + 127) // uint32(255)
