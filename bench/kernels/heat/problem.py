"""One explicit step of the heat equation in a box with insulated walls."""

import numpy as np
from posing import Kind, Problem, Random, Shape, benchmark, resized, shifted, within


@benchmark(
    "Heat step, f64, clamped, 127 x 131 x 137", Kind.OTHER, large=resized(shape=(257, 331, 389))
)
def pose(random: Random, shape: Shape = (127, 131, 137)) -> Problem:
    u, rate = random.random(shape), 0.1
    at = shifted(u)
    around = sum(at(*step) + at(*-step) for step in np.eye(3, dtype=int))
    return Problem(u.shape, [u, within(u + rate * (around - 6 * u), 1e-14, np.float64), rate])
