"""A sum by a tree in local memory, and one atomic for each group."""

from posing import Kind, Problem, Random, benchmark, pose_sum


@benchmark("Reduction, 2^24", Kind.GROUPS)
def pose(random: Random) -> Problem:
    count, each = 1 << 24, 8
    return Problem((count // each,), pose_sum(random, count), extents=(count,), group=(256,))
