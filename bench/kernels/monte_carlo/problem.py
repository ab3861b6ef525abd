"""For each seed, how many of its random points fall inside the unit circle."""

import numpy as np
from posing import Array, Kind, Output, Problem, Random, benchmark, repeated


@benchmark("Monte Carlo, xorshift32, 2^16 x 256", Kind.COMPUTE, starting=True, large=repeated(32))
def pose(random: Random) -> Problem:
    def draw(state: Array) -> Array:
        state ^= state << 13
        state ^= state >> 17
        state ^= state << 5
        return (state >> 8) * 2.0**-24

    streams, samples = 1 << 16, 256
    seeds = random.integers(1, 1 << 32, streams, dtype=np.uint32)
    state, hits = seeds.copy(), Output(*np.zeros((2, streams), np.int32))
    for _ in range(samples):
        # A point within rounding of the circle may count either way.
        square = draw(state) ** 2 + draw(state) ** 2
        hits.low += square < 1 - 2.0**-22
        hits.high += square < 1 + 2.0**-22
    return Problem((streams,), [seeds, hits, samples])
