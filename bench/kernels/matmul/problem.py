"""A matrix product, with one work-item for each element."""

from posing import Kind, Problem, Random, benchmark, pose_product


@benchmark("Matrix product, 512^3", Kind.COMPUTE, starting=True)
def pose(random: Random) -> Problem:
    side = 512
    return Problem((side, side), pose_product(random, side), extents=(side,))
