"""One generation of Life, inside a frame of dead cells that must not be written."""

import numpy as np
from posing import UNWRITTEN, Kind, Problem, Random, benchmark, exactly, random_bytes, resized


@benchmark("Life, u8, 2048^2", Kind.COMPUTE, starting=True, large=resized(side=12_288))
def pose(random: Random, side: int = 2048) -> Problem:
    board = (random_bytes(random, (side, side), 3) == 0).astype(np.uint8)
    cells = np.pad(board, 1)
    block = sum(cells[y : y + side, x : x + side] for y, x in np.ndindex(3, 3))
    lives = ((block == 3) | (block == 4) & (board == 1)).astype(np.uint8)
    framed = np.pad(lives, 1, constant_values=UNWRITTEN)
    return Problem((side, side), [cells, exactly(framed)], offset=(1, 1))
