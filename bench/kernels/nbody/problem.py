"""The softened gravitational pull of all bodies on each."""

import numpy as np
from posing import Kind, Problem, Random, benchmark, cached, f32, resized, uniform, within


@benchmark("N-body, 8192", Kind.COMPUTE, starting=True, large=resized(parts=8))
@cached
def pose(random: Random, parts: int = 1) -> Problem:
    bodies, softening = 8192, f32(0.01)
    position, mass = uniform(random, (3, bodies), -1, 1), uniform(random, bodies, 0.5, 1.5)
    precise = position.astype(float)
    total, magnitude = np.empty((2, 3, bodies))
    for i in range(bodies):
        apart = precise - precise[:, i, None]
        square = (apart**2).sum(axis=0) + softening
        pulls = apart * (mass / (square * np.sqrt(square)))
        total[:, i], magnitude[:, i] = pulls.sum(axis=1), abs(pulls).sum(axis=1)
    # Equal parts of a body, all in its place, pull as the whole does, but with more rounding.
    position, mass, total, error = (
        np.tile(x, parts) for x in (position, mass / parts, total, 2e-5 * parts * magnitude)
    )
    return Problem(mass.shape, [*position, mass, *map(within, total, error), softening])
