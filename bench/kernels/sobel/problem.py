"""The strength of the edges in an image, with clamped borders."""

import numpy as np
from posing import Kind, Problem, Random, Shape, benchmark, exactly, random_bytes, resized, shifted


@benchmark("Sobel, u8, clamped, 1531 x 2053", Kind.COMPUTE, large=resized(shape=(8191, 8209)))
def pose(random: Random, shape: Shape = (1531, 2053)) -> Problem:
    image = random_bytes(random, shape, 80) + np.uint8(100)
    at, weights = shifted(image.astype(np.int16)), {-1: 1, 0: 2, 1: 1}
    across = sum(w * (at(d, 1) - at(d, -1)) for d, w in weights.items())
    down = sum(w * (at(1, d) - at(-1, d)) for d, w in weights.items())
    edges = np.minimum(abs(across) + abs(down), 255).astype(np.uint8)
    return Problem(image.shape, [image, exactly(edges)])
