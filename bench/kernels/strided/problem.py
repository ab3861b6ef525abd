"""The lengths of vectors whose x and y are views of two columns of a table."""

import numpy as np
from posing import Kind, Problem, Random, benchmark, resized, uniform, within


@benchmark("Lengths from strided views, 2,000,003 x 5", Kind.OTHER, large=resized(rows=16_000_057))
def pose(random: Random, rows: int = 2_000_003) -> Problem:
    table = uniform(random, (rows, 5), -1, 1)
    x, y = table[:, 1], table[:, 3]
    return Problem(x.shape, [x, y, within(np.hypot(x, y), 1e-6)], extents=table.shape[1:])
