"""A matrix product, with one work-item for each element."""

from posing import Kind, Problem, Random, benchmark, pose_product, resized


@benchmark("Matrix product, 512^3", Kind.COMPUTE, starting=True, large=resized(side=2048))
def pose(random: Random, side: int = 512) -> Problem:
    return Problem((side, side), pose_product(random, side), extents=(side,))
