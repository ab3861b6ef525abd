"""A scaled sum of two arrays that are far larger than the caches."""

from posing import Kind, Problem, Random, benchmark, f32, uniform, within


@benchmark("Triad, 2^25", Kind.STREAMING, starting=True)
def pose(random: Random) -> Problem:
    a, b = uniform(random, (2, 1 << 25))
    return Problem(a.shape, [a, b, within(a + 3 * b, 1e-6), f32(3)])
