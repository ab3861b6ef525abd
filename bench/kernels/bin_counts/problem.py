"""A histogram of normally distributed values, some of which fall outside its bins."""

import numpy as np
from posing import Kind, Problem, Random, benchmark, exactly, f32, resized


@benchmark("Histogram by +=, 100 bins, 4,000,037", Kind.OTHER, large=resized())
def pose(random: Random) -> Problem:
    # No value is near the edge of a bin, so rounding cannot move it to another.
    values = (np.floor(random.standard_normal(4_000_037, f32) * 64) + 0.5) / 64
    low, width, bins = f32(-3), f32(1 / 16), 100
    counts = np.histogram(values, bins + 1, (low, low + width * (bins + 1)))[0][:bins]
    out = exactly(counts.astype(np.int32), initial=0)
    return Problem(values.shape, [values, out, low, width], extents=(bins,))
