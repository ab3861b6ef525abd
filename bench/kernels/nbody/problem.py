"""The softened gravitational pull of all bodies on each."""

import numpy as np
from posing import Kind, Problem, Random, benchmark, cached, f32, uniform, within


@benchmark("N-body, 8192", Kind.COMPUTE, starting=True)
@cached
def pose(random: Random) -> Problem:
    bodies, softening = 8192, f32(0.01)
    position, mass = uniform(random, (3, bodies), -1, 1), uniform(random, bodies, 0.5, 1.5)
    precise = position.astype(float)
    total, magnitude = np.empty((2, 3, bodies))
    for i in range(bodies):
        apart = precise - precise[:, i, None]
        square = (apart**2).sum(axis=0) + softening
        pulls = apart * (mass / (square * np.sqrt(square)))
        total[:, i], magnitude[:, i] = pulls.sum(axis=1), abs(pulls).sum(axis=1)
    return Problem((bodies,), [*position, mass, *map(within, total, 2e-5 * magnitude), softening])
