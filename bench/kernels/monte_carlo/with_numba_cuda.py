"""The kernel in Numba-CUDA."""

from numba import float32 as f32
from numba import int32
from numba_cuda_options import cuda, helper, kernel

from . import with_numba

draw = helper(with_numba.draw.py_func)


@kernel
def monte_carlo(seeds, hits, samples):
    i = cuda.grid(1)
    if i >= len(seeds):
        return
    state = seeds[i]
    inside = int32(0)
    for _ in range(samples):
        state, x = draw(state)
        state, y = draw(state)
        inside = int32(inside + (x * x + y * y < f32(1)))
    hits[i] = inside
