"""A sparse matrix in compressed rows, times a vector."""

import numpy as np
from posing import Kind, Problem, Random, benchmark, resized, uniform, within


@benchmark(
    "CSR product, 2^18 rows of 1 to 31", Kind.OTHER, starting=True, large=resized(rows=1 << 21)
)
def pose(random: Random, rows: int = 1 << 18) -> Problem:
    starts = np.cumsum(np.append(0, random.integers(1, 32, rows)), dtype=np.int32)
    columns = random.integers(rows, size=starts[-1], dtype=np.int32)
    values, x = uniform(random, columns.shape), uniform(random, rows)
    total = np.add.reduceat(values.astype(float) * x[columns], starts[:-1])
    return Problem((rows,), [starts, columns, values, x, within(total, 2e-6 * total)])
