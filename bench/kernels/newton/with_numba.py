"""The kernel in Numba."""

from numba import float32 as f32
from numba import prange
from numba_options import kernel


@kernel
def newton(values, roots, tolerance):
    for i in prange(len(values)):
        a = values[i]
        x = a
        for _ in range(100):
            step = (x * x * x - a) / (f32(3) * x * x)
            x -= step
            if abs(step) < tolerance * x:
                break
        roots[i] = x
