"""A matrix product, with one work-item for each element."""

from posing import Kind, Problem, Random, benchmark, uniform, within


@benchmark("Matrix product, 512^3", Kind.COMPUTE, starting=True)
def pose(random: Random) -> Problem:
    a, b = uniform(random, (2, 512, 512))
    product = a.astype(float) @ b
    return Problem(product.shape, [a, b, within(product, 1e-5 * product)], extents=(len(b),))
