"""One Jacobi step on a grid, with clamped borders."""

from posing import Kind, Problem, Random, benchmark, shifted, uniform, within


@benchmark("Jacobi step, clamped, 4099 x 3989", Kind.STREAMING)
def pose(random: Random) -> Problem:
    grid = uniform(random, (4099, 3989))
    at = shifted(grid)
    mean = 0.25 * (at(-1, 0) + at(1, 0) + at(0, -1) + at(0, 1))
    return Problem(grid.shape, [grid, within(mean, 1e-6)])
