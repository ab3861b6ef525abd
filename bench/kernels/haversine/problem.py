"""The kilometres from one place on Earth to each of many, all given in degrees."""

import numpy as np
from posing import Array, Kind, Problem, Random, benchmark, repeated, within


@benchmark("Haversine distance, f64, 500,009", Kind.COMPUTE, large=repeated(32))
def pose(random: Random) -> Problem:
    def direction(latitude: Array | float, longitude: Array | float) -> Array:
        north, east = np.radians(latitude), np.radians(longitude)
        flat = np.cos(north)
        return np.stack([flat * np.cos(east), flat * np.sin(east), np.sin(north)], axis=-1)

    places, home = (
        (random.uniform(-90, 90, 500_009), random.uniform(-180, 180, 500_009)),
        (48.9, 2.4),
    )
    chord = np.linalg.norm(direction(*places) - direction(*home), axis=-1)
    distance = within(2 * 6371 * np.arcsin(chord / 2), 1e-7, np.float64)
    return Problem(chord.shape, [*places, distance, *home])
