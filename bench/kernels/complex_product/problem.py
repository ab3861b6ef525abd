"""The products of complex numbers, whose parts are interleaved."""

import numpy as np
from posing import Kind, Problem, Random, benchmark, repeated, uniform, within


@benchmark("Complex product, complex64, 5,000,011", Kind.STREAMING, large=repeated(6))
def pose(random: Random) -> Problem:
    a, b = (uniform(random, 2 * 5_000_011, -1, 1).view(np.complex64) for _ in range(2))
    return Problem(a.shape, [a, b, within(a * b, 1e-6 + 1e-6j, np.complex64)])
