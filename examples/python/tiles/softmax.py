"""The softmax of each row: with the whole row in a tile, and a chunk at a time."""

import math

import numpy as np

from kernelcast import tile as ct


@ct.kernel(fastmath=True)
def whole_rows(x: ct.Array, out: ct.Array, width: ct.Constant[int]) -> None:
    row = ct.bid(0)
    values = ct.load(x, (row, 0), (1, width), padding=-math.inf).astype(ct.float32)
    powers = ct.exp(values - ct.max(values))
    ct.store(out, (row, 0), (powers / ct.sum(powers)).astype(out.dtype))


@ct.kernel(fastmath=True)
def chunked_rows(x: ct.Array, out: ct.Array, width: ct.Constant[int]) -> None:
    row, chunks = ct.bid(0), ct.num_tiles(x, 1, (1, width))

    def chunk(number: int) -> ct.Tile:
        return ct.load(x, (row, number), (1, width), padding=-math.inf).astype(ct.float32)

    peaks = chunk(0)
    for number in range(1, chunks):
        peaks = ct.maximum(peaks, chunk(number))
    peak = ct.max(peaks)

    totals = ct.zeros((1, width), ct.float32)
    for number in range(chunks):
        totals += ct.exp(chunk(number) - peak)
    scale = 1 / ct.sum(totals)

    for number in range(chunks):
        ct.store(out, (row, number), (ct.exp(chunk(number) - peak) * scale).astype(out.dtype))


def softmax(x: ct.Array, out: ct.Array) -> None:
    rows, columns = x.shape
    whole_rows.execute(rows, x, out, 1 << (columns - 1).bit_length())


def chunked_softmax(x: ct.Array, out: ct.Array, width: int = 1024) -> None:
    """For rows that are too long for one tile."""
    chunked_rows.execute(len(x), x, out, width)


if __name__ == "__main__":
    x = np.log(np.float32([[1, 2, 5], [1, 1, 2]]))
    out = np.empty_like(x)
    for method in (softmax, chunked_softmax):
        method(x, out)
        print(out)
