"""The brightness of each pixel of an interleaved RGB image."""

import numpy as np
from posing import Kind, Problem, Random, benchmark, f32, random_bytes, repeated, within


@benchmark("RGB to grey, u8, 2161 x 3001", Kind.COMPUTE, large=repeated(16))
def pose(random: Random) -> Problem:
    image = random_bytes(random, (2161, 3001, 3))
    rounded = image @ f32([0.299, 0.587, 0.114]) + 0.5
    return Problem(rounded.shape, [image, within(rounded, 2e-4, np.uint8)])
