"""A copy of an array far larger than the caches, which measures what memory can deliver."""

from posing import Kind, Problem, Random, benchmark, exactly, repeated, uniform


@benchmark("Copy, 2^25", Kind.STREAMING, large=repeated(4))
def pose(random: Random) -> Problem:
    a = uniform(random, 1 << 25)
    return Problem(a.shape, [a, exactly(a)])
