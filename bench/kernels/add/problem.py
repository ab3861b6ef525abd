"""A sum of two short arrays, which measures the cost of a launch."""

from posing import Kind, Problem, Random, benchmark, exactly, uniform


@benchmark("Add, 256", Kind.LAUNCH)
def pose(random: Random) -> Problem:
    a, b = uniform(random, (2, 256))
    return Problem(a.shape, [a, b, exactly(a + b)])
