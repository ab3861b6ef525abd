"""The steps that each number from 1 up takes to reach 1. Some pass 2^31 on the way."""

import numpy as np
from posing import Kind, Problem, Random, benchmark, exactly, resized


@benchmark("Collatz steps, i64, 120,011", Kind.COMPUTE, large=resized(count=2_000_003))
def pose(random: Random, count: int = 120_011) -> Problem:
    steps = np.zeros(count, np.int32)
    going = np.arange(1, len(steps))
    n = going + 1
    while len(going):
        steps[going] += 1
        n = np.where(n & 1, 3 * n + 1, n >> 1)
        going, n = going[n != 1], n[n != 1]
    return Problem(steps.shape, [exactly(steps)])
