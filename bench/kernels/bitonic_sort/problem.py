"""Bitonic sort, in place."""

import numpy as np
from posing import Kind, Pass, Problem, Random, benchmark, exactly


@benchmark("Bitonic sort, i32, 2^18", Kind.GROUPS)
def pose(random: Random) -> Problem:
    levels, tile_levels = 18, 9
    keys, passes = random.integers(1 << 31, size=1 << levels, dtype=np.int32), [Pass("sort_tiles")]
    for level in range(tile_levels + 1, levels + 1):
        strides = reversed(range(tile_levels, level))
        passes += [Pass("global_step", (1 << level, 1 << stride)) for stride in strides]
        passes.append(Pass("merge_tiles", (1 << level,)))
    arguments = [exactly(np.sort(keys), initial=keys)]
    return Problem((len(keys) // 2,), arguments, group=(2**tile_levels // 2,), passes=tuple(passes))
