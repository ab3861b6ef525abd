"""The transpose of a matrix, with one work-item for each element."""

from posing import Kind, Problem, Random, Shape, benchmark, exactly, resized, uniform


@benchmark("Transpose, 2003 x 1999", Kind.OTHER, large=resized(shape=(8191, 8209)))
def pose(random: Random, shape: Shape = (1999, 2003)) -> Problem:
    a = uniform(random, shape)
    return Problem(a.T.shape, [a, exactly(a.T.copy())])
