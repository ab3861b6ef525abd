"""An inclusive prefix sum in one pass, by decoupled look-back."""

import numpy as np
from posing import Kind, Output, Problem, Random, benchmark, exactly


def scratch(*shape: int) -> Output:
    """Zero before each run, and anything after."""
    return Output(np.zeros(shape, np.int32), np.full(shape, 2**31 - 1, np.int32), initial=0)


@benchmark("Prefix sum, i32, 2^22", Kind.GROUPS)
def pose(random: Random) -> Problem:
    values, group, each = random.integers(4, size=1 << 22, dtype=np.int32), 256, 8
    groups = len(values) // each // group
    states, totals, started = scratch(groups), scratch(2, groups), scratch(1)
    arguments = [values, exactly(values.cumsum(dtype=np.int32)), states, totals, started]
    return Problem((groups * group,), arguments, extents=values.shape, group=(group,))
