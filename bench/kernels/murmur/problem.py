"""A bucket for each key: MurmurHash3's final mix, modulo a number that is an argument."""

import numpy as np
from posing import Kind, Problem, Random, benchmark, exactly, repeated


@benchmark("Murmur mix and modulus, u32, 3,000,017", Kind.COMPUTE, large=repeated(16))
def pose(random: Random) -> Problem:
    keys, buckets = random.integers(1 << 32, size=3_000_017, dtype=np.uint32), 1_000_003
    mixed = (keys ^ keys >> 16) * 0x85EBCA6B
    mixed = (mixed ^ mixed >> 13) * 0xC2B2AE35
    places = ((mixed ^ mixed >> 16) % buckets).astype(np.int32)
    return Problem(keys.shape, [keys, exactly(places), buckets])
