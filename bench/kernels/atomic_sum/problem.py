"""A sum with no groups, and one atomic for each value."""

from posing import Kind, Problem, Random, benchmark, pose_sum


@benchmark("Sum by atomics, 2^24", Kind.ATOMIC)
def pose(random: Random) -> Problem:
    return Problem((1 << 24,), pose_sum(random, 1 << 24))
