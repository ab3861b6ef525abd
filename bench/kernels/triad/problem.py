"""A scaled sum of two arrays that are far larger than the caches."""

from posing import Kind, Problem, Random, benchmark, f32, repeated, uniform, within


@benchmark("Triad, 2^25", Kind.STREAMING, starting=True, large=repeated(4))
def pose(random: Random) -> Problem:
    a, b = uniform(random, (2, 1 << 25))
    return Problem(a.shape, [a, b, within(a + 3 * b, 1e-6), f32(3)])
