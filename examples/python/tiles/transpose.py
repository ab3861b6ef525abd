"""A transposed copy of a matrix. Tiles keep both the reads and the writes in rows."""

import numpy as np

from kernelcast import tile as ct


@ct.kernel
def transpose_tiles(a: ct.Array, out: ct.Array, side: ct.Constant[int]) -> None:
    row, column = ct.bid(0), ct.bid(1)
    ct.store(out, (column, row), ct.load(a, (row, column), (side, side)).transpose())


def transpose(a: ct.Array, out: ct.Array, side: int = 64) -> None:
    rows, columns = a.shape
    transpose_tiles.execute((ct.cdiv(rows, side), ct.cdiv(columns, side)), a, out, side)


if __name__ == "__main__":
    out = np.empty((5, 3))
    transpose(np.arange(15.0).reshape(3, 5), out)
    print(out)
