"""The column of the first greatest value in each row."""

import numpy as np
from posing import Kind, Problem, Random, benchmark, exactly, repeated, uniform


@benchmark("Argmax of rows, 6007 x 1003", Kind.OTHER, large=repeated(8))
def pose(random: Random) -> Problem:
    scores = uniform(random, (6007, 1003), -1, 1)
    best = scores.argmax(axis=1).astype(np.int32)
    return Problem(best.shape, [scores, exactly(best)], extents=scores.shape[1:])
