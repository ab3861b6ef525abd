"""A histogram by local bins, which each group then adds to the global ones."""

from posing import Kind, Problem, Random, benchmark, pose_histogram


@benchmark("Histogram, u8, 2^23", Kind.GROUPS)
def pose(random: Random) -> Problem:
    count, each = 1 << 23, 16
    return Problem((count // each,), pose_histogram(random, count), extents=(count,), group=(256,))
