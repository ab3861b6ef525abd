"""A sum of two short arrays, which measures the cost of a launch."""

from posing import Kind, Problem, Random, benchmark, exactly, resized, uniform


@benchmark("Add, 256", Kind.LAUNCH, large=resized())
def pose(random: Random) -> Problem:
    a, b = uniform(random, (2, 256))
    return Problem(a.shape, [a, b, exactly(a + b)])
