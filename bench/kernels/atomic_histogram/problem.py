"""A histogram with no groups, and one atomic for each byte."""

from posing import Kind, Problem, Random, benchmark, pose_histogram


@benchmark("Histogram by atomics, u8, 2^24", Kind.ATOMIC)
def pose(random: Random) -> Problem:
    return Problem((1 << 24,), pose_histogram(random, 1 << 24))
