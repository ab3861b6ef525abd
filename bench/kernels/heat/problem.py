"""One explicit step of the heat equation in a box with insulated walls."""

import numpy as np
from posing import Kind, Problem, Random, benchmark, shifted, within


@benchmark("Heat step, f64, clamped, 127 x 131 x 137", Kind.OTHER)
def pose(random: Random) -> Problem:
    u, rate = random.random((127, 131, 137)), 0.1
    at = shifted(u)
    around = sum(at(*step) + at(*-step) for step in np.eye(3, dtype=int))
    return Problem(u.shape, [u, within(u + rate * (around - 6 * u), 1e-14, np.float64), rate])
