"""The median of the nine pixels around each, with clamped borders."""

import numpy as np
from posing import Kind, Problem, Random, Shape, benchmark, exactly, random_bytes, resized, shifted


@benchmark(
    "Median of 3 x 3, u8, clamped, 1201 x 1601", Kind.COMPUTE, large=resized(shape=(6007, 8009))
)
def pose(random: Random, shape: Shape = (1201, 1601)) -> Problem:
    image = random_bytes(random, shape)
    at = shifted(image)
    windows = np.stack([at(y - 1, x - 1) for y, x in np.ndindex(3, 3)], axis=-1)
    return Problem(image.shape, [image, exactly(np.sort(windows)[..., 4].copy())])
