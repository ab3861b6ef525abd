"""Cube roots by Newton's method, each until it is near enough."""

import numpy as np
from posing import Kind, Problem, Random, benchmark, f32, repeated, uniform, within


@benchmark("Cube root by Newton's method, 400,009", Kind.COMPUTE, large=repeated(32))
def pose(random: Random) -> Problem:
    values = uniform(random, 400_009, 1, 1000)
    roots = np.cbrt(values)
    return Problem(values.shape, [values, within(roots, 1e-5 * roots), f32(1e-5)])
