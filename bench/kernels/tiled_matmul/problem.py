"""A matrix product through tiles in local memory, of a size that the tiles do not divide."""

import math

from posing import (
    Kind,
    Problem,
    Random,
    benchmark,
    pose_product,
)


@benchmark("Tiled matrix product, 360^3", Kind.GROUPS)
def pose(random: Random) -> Problem:
    side, tile = 360, 16
    items = math.ceil(side / tile) * tile
    return Problem(
        (items, items), pose_product(random, side), extents=(side, side), group=(tile, tile)
    )
