"""The softmax of each row."""

import numpy as np
from posing import Kind, Problem, Random, benchmark, repeated, uniform, within


@benchmark("Softmax of rows, 3001 x 1003", Kind.COMPUTE, large=repeated(16))
def pose(random: Random) -> Problem:
    x = uniform(random, (3001, 1003), -8, 8)
    shares = np.exp(x, dtype=float)
    shares /= shares.sum(axis=1, keepdims=True)
    return Problem((len(x),), [x, within(shares, 2e-5 * shares)], extents=x.shape[1:])
