"""A matrix in Fortran order, plus the outer product of two vectors."""

import numpy as np
from posing import Kind, Problem, Random, benchmark, resized, uniform, within


@benchmark(
    "Rank-1 update, Fortran order, 4099 x 3989",
    Kind.STREAMING,
    large=resized(rows=8209, columns=12_007),
)
def pose(random: Random, rows: int = 4099, columns: int = 3989) -> Problem:
    a, x, y = uniform(random, (columns, rows)).T, uniform(random, rows), uniform(random, columns)
    return Problem(a.shape, [a, x, y, within(a + np.outer(y, x).T, 1e-6)], column_major=True)
