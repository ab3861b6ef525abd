"""A fixed-point filter on 16-bit sound, with saturation. Its sums fit in 32 bits."""

import numpy as np
from posing import Kind, Problem, Random, benchmark, exactly, resized


@benchmark("FIR filter, i16, 31 taps, 1,000,003", Kind.COMPUTE, large=resized(count=16_000_057))
def pose(random: Random, count: int = 1_000_003) -> Problem:
    signal = random.integers(-32768, 32768, count + 30, np.int16)
    taps = random.integers(-2000, 2000, 31, np.int16)
    filtered = np.correlate(signal.astype(np.int64), taps) >> 13
    out = filtered.clip(-32768, 32767).astype(np.int16)
    return Problem(out.shape, [signal, taps, exactly(out)], extents=taps.shape)
