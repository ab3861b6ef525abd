"""One Jacobi step on a grid, with clamped borders."""

from posing import Kind, Problem, Random, Shape, benchmark, resized, shifted, uniform, within


@benchmark("Jacobi step, clamped, 4099 x 3989", Kind.STREAMING, large=resized(shape=(8209, 12_007)))
def pose(random: Random, shape: Shape = (4099, 3989)) -> Problem:
    grid = uniform(random, shape)
    at = shifted(grid)
    mean = 0.25 * (at(-1, 0) + at(1, 0) + at(0, -1) + at(0, 1))
    return Problem(grid.shape, [grid, within(mean, 1e-6)])
