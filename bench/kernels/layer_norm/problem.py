"""Each row brought to mean 0 and variance 1, and then scaled and shifted by column."""

import numpy as np
from posing import Kind, Problem, Random, benchmark, repeated, uniform, within


@benchmark("Layer norm of rows, 6007 x 771", Kind.OTHER, large=repeated(8))
def pose(random: Random) -> Problem:
    x, gain, bias = uniform(random, (6007, 771), -1, 3), uniform(random, 771), uniform(random, 771)
    centred = x - x.mean(axis=1, dtype=float, keepdims=True)
    normal = centred / np.sqrt(centred.var(axis=1, keepdims=True) + 1e-5)
    out = within(normal * gain + bias, 2e-5)
    return Problem((len(x),), [x, gain, bias, out], extents=gain.shape)
