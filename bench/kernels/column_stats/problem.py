"""The mean and standard deviation of each column, with one work-item for each."""

from posing import Kind, Problem, Random, benchmark, uniform, within


@benchmark("Mean and deviation of columns, 2003 x 3001", Kind.OTHER)
def pose(random: Random) -> Problem:
    table = uniform(random, (2003, 3001), -1, 2)
    mean, deviation = table.mean(axis=0, dtype=float), table.std(axis=0, dtype=float)
    outputs = within(mean, 1e-5), within(deviation, 1e-5)
    return Problem(mean.shape, [table, *outputs], extents=(len(table),))
