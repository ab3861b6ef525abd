"""Matrix products, one or a batch. A block keeps one tile of the result as it walks the depth."""

import numpy as np

from kernelcast import tile as ct

Sizes = tuple[int, int, int]  # of a tile: its rows, its columns, and the depth of one step

SIZES = 512, 256, 128  # for a CPU; docs/tiles.md has sizes for a GPU


def multiply_tile(a: ct.Array, b: ct.Array, out: ct.Array, sizes: Sizes) -> None:
    rows, columns, depth = sizes
    row, column = ct.bid(0), ct.bid(1)
    total = ct.zeros((rows, columns), ct.float32)
    for step in range(ct.num_tiles(a, 1, (rows, depth))):
        left = ct.load(a, (row, step), (rows, depth))
        right = ct.load(b, (step, column), (depth, columns))
        total = ct.mma(left, right, total)
    ct.store(out, (row, column), total.astype(out.dtype))


@ct.kernel
def multiply(a: ct.Array, b: ct.Array, out: ct.Array, sizes: ct.Constant[Sizes]) -> None:
    multiply_tile(a, b, out, sizes)


@ct.kernel
def multiply_each(a: ct.Array, b: ct.Array, out: ct.Array, sizes: ct.Constant[Sizes]) -> None:
    which = ct.bid(2)
    multiply_tile(a[which], b[which], out[which], sizes)


def blocks_of(out: ct.Array, sizes: Sizes) -> tuple[int, int]:
    return ct.cdiv(out.shape[-2], sizes[0]), ct.cdiv(out.shape[-1], sizes[1])


def matmul(a: ct.Array, b: ct.Array, out: ct.Array, sizes: Sizes = SIZES) -> None:
    multiply.execute(blocks_of(out, sizes), a, b, out, sizes)


def batched_matmul(a: ct.Array, b: ct.Array, out: ct.Array, sizes: Sizes = SIZES) -> None:
    multiply_each.execute((*blocks_of(out, sizes), len(out)), a, b, out, sizes)


if __name__ == "__main__":
    random = np.random.default_rng(0)
    a, b = random.random((500, 300), np.float32), random.random((300, 700), np.float32)
    out = np.empty((500, 700), np.float32)
    matmul(a, b, out)
    print(f"the largest difference from NumPy is {abs(out - a @ b).max():.1e}")
