"""The sum of two vectors: the least that a tile kernel does."""

import numpy as np

from kernelcast import tile as ct


@ct.kernel
def add_tiles(a: ct.Array, b: ct.Array, out: ct.Array, size: ct.Constant[int]) -> None:
    block = ct.bid(0)
    ct.store(out, block, ct.load(a, block, size) + ct.load(b, block, size))


def add(a: ct.Array, b: ct.Array, out: ct.Array, size: int = 4096) -> None:
    add_tiles.execute(ct.cdiv(len(out), size), a, b, out, size)


if __name__ == "__main__":
    out = np.empty(5000)
    add(np.arange(5000.0), np.ones(5000), out)
    print(out)
