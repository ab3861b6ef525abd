"""The mean and standard deviation of each column, with one work-item for each."""

from posing import Kind, Problem, Random, benchmark, resized, uniform, within


@benchmark("Mean and deviation of columns, 2003 x 3001", Kind.OTHER, large=resized(columns=40_009))
def pose(random: Random, columns: int = 3001) -> Problem:
    table = uniform(random, (2003, columns), -1, 2)
    mean, deviation = table.mean(axis=0, dtype=float), table.std(axis=0, dtype=float)
    outputs = within(mean, 1e-5), within(deviation, 1e-5)
    return Problem(mean.shape, [table, *outputs], extents=(len(table),))
