"""The transpose of a matrix, with one work-item for each element."""

from posing import Kind, Problem, Random, benchmark, exactly, uniform


@benchmark("Transpose, 2003 x 1999", Kind.OTHER)
def pose(random: Random) -> Problem:
    a = uniform(random, (1999, 2003))
    return Problem(a.T.shape, [a, exactly(a.T.copy())])
