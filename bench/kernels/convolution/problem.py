"""An image under a square filter, with clamped borders."""

import numpy as np
from posing import Kind, Problem, Random, benchmark, uniform, within


@benchmark("Convolution, 1024^2, width 7", Kind.COMPUTE, starting=True)
def pose(random: Random) -> Problem:
    side, width = 1024, 7
    image, weights = uniform(random, (side, side)), uniform(random, (width, width))
    padded = np.pad(image.astype(float), width // 2, mode="edge")
    total = sum(w * padded[y : y + side, x : x + side] for (y, x), w in np.ndenumerate(weights))
    return Problem((side, side), [image, weights, within(total, 4e-6 * total), width])
