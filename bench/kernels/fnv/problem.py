"""The 32-bit FNV-1a hash of each row of bytes."""

import numpy as np
from posing import Kind, Problem, Random, benchmark, exactly, random_bytes, repeated


@benchmark("FNV-1a, 100,003 rows of 61 bytes", Kind.COMPUTE, large=repeated(32))
def pose(random: Random) -> Problem:
    data = random_bytes(random, (100_003, 61))
    hashes = np.full(len(data), 2166136261, np.uint32)
    for column in data.T:
        hashes = (hashes ^ column) * 16777619
    return Problem(hashes.shape, [data, exactly(hashes)], extents=data.shape[1:])
