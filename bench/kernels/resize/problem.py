"""An image enlarged by bilinear interpolation."""

import numpy as np
from posing import Array, Kind, Problem, Random, benchmark, resized, uniform, within


@benchmark(
    "Bilinear resize, 769 x 1021 to 1201 x 1601",
    Kind.COMPUTE,
    large=resized(rows=6007, columns=8009),
)
def pose(random: Random, rows: int = 1201, columns: int = 1601) -> Problem:
    def stretch_rows(image: Array, rows: int) -> Array:
        at = np.linspace(0, len(image) - 1, rows)
        below = np.minimum(at.astype(int), len(image) - 2)
        return image[below] + (image[below + 1] - image[below]) * (at - below)[:, None]

    image = uniform(random, (769, 1021))
    large = stretch_rows(stretch_rows(image.T, columns).T, rows)
    # A position near 1000 has an error of about 1e-4 in f32.
    return Problem(large.shape, [image, within(large, 4e-4)], extents=image.shape)
