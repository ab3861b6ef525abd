"""One generation of Life, inside a frame of dead cells that must not be written."""

import numpy as np
from posing import UNWRITTEN, Kind, Problem, Random, benchmark, exactly


@benchmark("Life, u8, 2048^2", Kind.COMPUTE, starting=True)
def pose(random: Random) -> Problem:
    side = 2048
    board = (random.integers(3, size=(side, side)) == 0).astype(np.uint8)
    cells = np.pad(board, 1)
    block = sum(cells[y : y + side, x : x + side] for y, x in np.ndindex(3, 3))
    lives = ((block == 3) | (block == 4) & (board == 1)).astype(np.uint8)
    framed = np.pad(lives, 1, constant_values=UNWRITTEN)
    return Problem((side, side), [cells, exactly(framed)], offset=(1, 1))
