"""Two images mixed by a third."""

import numpy as np
from posing import Kind, Problem, Random, benchmark, exactly, random_bytes, repeated


@benchmark("Alpha blend, u8, 5003 x 6007", Kind.STREAMING, large=repeated(6))
def pose(random: Random) -> Problem:
    front, back, alpha = (random_bytes(random, (5003, 6007)) for _ in range(3))
    weight = alpha.astype(np.uint16)
    mixed = (front * weight + back * (255 - weight) + 127) // 255
    return Problem(mixed.shape, [front, back, alpha, exactly(mixed.astype(np.uint8))])
