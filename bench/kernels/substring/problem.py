"""Where a pattern first occurs in each row of text over four letters, or -1."""

import numpy as np
from posing import Kind, Problem, Random, benchmark, exactly, random_bytes, repeated


@benchmark("First match of 4 bytes, 20,011 rows of 251", Kind.COMPUTE, large=repeated(32))
def pose(random: Random) -> Problem:
    letters = np.frombuffer(b"ACGT", np.uint8)
    text, pattern = letters[random_bytes(random, (20_011, 251), 4)], letters[[2, 0, 3, 1]]
    found = np.array([row.tobytes().find(pattern.tobytes()) for row in text], np.int32)
    extents = text.shape[1], len(pattern)
    return Problem(found.shape, [text, pattern, exactly(found)], extents=extents)
