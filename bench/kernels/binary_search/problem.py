"""Where each query would go in a sorted array."""

import numpy as np
from posing import Kind, Problem, Random, benchmark, exactly, repeated, uniform


@benchmark("Binary search, 300,007 in 100,003", Kind.OTHER, large=repeated(64))
def pose(random: Random) -> Problem:
    keys, queries = np.sort(uniform(random, 100_003)), uniform(random, 300_007)
    places = np.searchsorted(keys, queries).astype(np.int32)
    return Problem(queries.shape, [keys, queries, exactly(places)], extents=keys.shape)
