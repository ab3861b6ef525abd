"""An image under a square filter, with clamped borders."""

import numpy as np
from posing import Kind, Problem, Random, benchmark, resized, uniform, within


@benchmark("Convolution, 1024^2, width 7", Kind.COMPUTE, starting=True, large=resized(side=4096))
def pose(random: Random, side: int = 1024) -> Problem:
    width = 7
    image, weights = uniform(random, (side, side)), uniform(random, (width, width))
    padded = np.pad(image.astype(float), width // 2, mode="edge")
    total = sum(w * padded[y : y + side, x : x + side] for (y, x), w in np.ndenumerate(weights))
    return Problem((side, side), [image, weights, within(total, 4e-6 * total), width])
