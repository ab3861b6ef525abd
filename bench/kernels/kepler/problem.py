"""The eccentric anomaly of each orbit, from Kepler's equation."""

import numpy as np
from posing import Kind, Problem, Random, benchmark, repeated, within


@benchmark("Kepler's equation, f64, 100,003", Kind.COMPUTE, large=repeated(64))
def pose(random: Random) -> Problem:
    anomaly, eccentricity = random.uniform(0, 2 * np.pi, 100_003), random.uniform(0, 0.9, 100_003)
    mean = anomaly - eccentricity * np.sin(anomaly)
    return Problem(mean.shape, [mean, eccentricity, within(anomaly, 1e-11, np.float64)])
