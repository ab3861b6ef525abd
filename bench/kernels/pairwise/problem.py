"""The distance from each row of one array to each row of another."""

import numpy as np
from posing import Kind, Problem, Random, benchmark, repeated, uniform, within


@benchmark("Pairwise distances, 1201 x 1499 of 13", Kind.COMPUTE, large=repeated(24))
def pose(random: Random) -> Problem:
    a, b = uniform(random, (1201, 13)), uniform(random, (1499, 13))
    squares = sum(np.subtract.outer(x, y, dtype=float) ** 2 for x, y in zip(a.T, b.T, strict=True))
    return Problem(squares.shape, [a, b, within(np.sqrt(squares), 3e-6)], extents=a.shape[1:])
