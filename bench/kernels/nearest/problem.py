"""For each row of points, the nearest row of centres."""

import numpy as np
from posing import Kind, Problem, Random, benchmark, cached, exactly, f32, repeated


@benchmark(
    "Nearest of 32 centres, 2^18 points of 8", Kind.COMPUTE, starting=True, large=repeated(16)
)
@cached
def pose(random: Random) -> Problem:
    # Distances between small whole numbers are exact in any order, so there is one right answer.
    points, centres = (random.integers(1024, size=(n, 8)).astype(f32) for n in (1 << 18, 32))
    labels = np.argmin([((points - centre) ** 2).sum(axis=1) for centre in centres], axis=0)
    return Problem(
        labels.shape, [points, centres, exactly(labels.astype(np.int32))], extents=centres.shape
    )
