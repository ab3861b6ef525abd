"""A matrix in Fortran order, plus the outer product of two vectors."""

import numpy as np
from posing import Kind, Problem, Random, benchmark, uniform, within


@benchmark("Rank-1 update, Fortran order, 4099 x 3989", Kind.STREAMING)
def pose(random: Random) -> Problem:
    a, x, y = uniform(random, (3989, 4099)).T, uniform(random, 4099), uniform(random, 3989)
    return Problem(a.shape, [a, x, y, within(a + np.outer(y, x).T, 1e-6)], column_major=True)
