"""A dense matrix times a vector, with one work-item for each row."""

import numpy as np
from posing import Kind, Problem, Random, benchmark, repeated, uniform, within


@benchmark("Matrix times vector, 5003 x 6007", Kind.STREAMING, large=repeated(8))
def pose(random: Random) -> Problem:
    a, x = uniform(random, (5003, 6007)), uniform(random, 6007)
    product = np.einsum("ij,j->i", a, x, dtype=float)
    return Problem(product.shape, [a, x, within(product, 2e-5 * product)], extents=x.shape)
