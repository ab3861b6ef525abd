"""A matrix product of any size, in which each group shares tiles through local memory.

Remove a barrier and run it with KERNELCAST_UNIT=check to see the race reported.
"""

import numpy as np
from numpy.typing import NDArray

import kernelcast as kc

Matrix = NDArray[np.float32]

TILE = 16


def element(matrix: Matrix, row: int, column: int) -> np.float32:
    rows, columns = matrix.shape
    return matrix[row, column] if row < rows and column < columns else np.float32(0)


@kc.kernel
def product(a: Matrix, b: Matrix, c: Matrix) -> None:
    a_tile, b_tile = kc.local((TILE, TILE), np.float32), kc.local((TILE, TILE), np.float32)
    column, row = kc.global_id(0), kc.global_id(1)
    x, y = kc.local_id(0), kc.local_id(1)
    total = np.float32(0)
    for start in range(0, len(b), TILE):
        a_tile[y, x] = element(a, row, start + x)
        b_tile[y, x] = element(b, start + y, column)
        kc.barrier()  # The tiles are full.
        for k in range(TILE):
            total += a_tile[y, k] * b_tile[k, x]
        kc.barrier()  # Everyone has finished with them.
    if row < c.shape[0] and column < c.shape[1]:
        c[row, column] = total


def matmul(a: Matrix, b: Matrix) -> Matrix:
    c = np.empty((a.shape[0], b.shape[1]), np.float32)
    rows, columns = (extent + -extent % TILE for extent in c.shape)
    product.execute(kc.Range((columns, rows), group=(TILE, TILE)), a, b, c)
    return c


if __name__ == "__main__":
    random = np.random.default_rng(0)
    a, b = random.random((500, 300), np.float32), random.random((300, 700), np.float32)
    print(f"the largest difference from NumPy is {abs(matmul(a, b) - a @ b).max():.1e}")
