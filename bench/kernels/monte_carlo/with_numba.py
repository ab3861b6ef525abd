"""The kernel in Numba."""

from numba import float32 as f32
from numba import int32, prange, uint32
from numba_options import helper, kernel


@helper
def draw(state):
    state = uint32(state ^ state << uint32(13))
    state = uint32(state ^ state >> uint32(17))
    state = uint32(state ^ state << uint32(5))
    return state, f32(int32(state >> uint32(8))) * f32(2.0**-24)


@kernel
def monte_carlo(seeds, hits, samples):
    for i in prange(len(seeds)):
        state = seeds[i]
        inside = 0
        for _ in range(samples):
            state, x = draw(state)
            state, y = draw(state)
            inside += x * x + y * y < f32(1)
        hits[i] = inside
