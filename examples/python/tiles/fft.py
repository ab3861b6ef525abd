"""The Fourier transform of each row, in three stages of Cooley and Tukey's method.

A row of p * q * r numbers is a box with those sides. Each stage transforms the box along one side,
as a matrix product, and twiddles the result. The spectrum is then the box with its axes reversed.
"""

import functools

import numpy as np

from kernelcast import tile as ct

Factors = tuple[int, int, int]
Complex = tuple[ct.Tile, ct.Tile]


def load_table(table: ct.Array, shape: tuple[int, int]) -> Complex:
    return ct.load(table[0], (0, 0), shape), ct.load(table[1], (0, 0), shape)


def reshape(z: Complex, shape: tuple[int, ...]) -> Complex:
    return z[0].reshape(shape), z[1].reshape(shape)


def matmul(a: Complex, b: Complex) -> Complex:
    return ct.mma(-a[1], b[1], a[0] @ b[0]), ct.mma(a[1], b[0], a[0] @ b[1])


def stage(z: Complex, roots: ct.Array, twiddles: ct.Array, side: int, rest: int) -> Complex:
    real, imaginary = matmul(load_table(roots, (side, side)), reshape(z, (-1, side, rest)))
    cosine, sine = load_table(twiddles, (side, rest))
    return real * cosine - imaginary * sine, real * sine + imaginary * cosine


@ct.kernel(fastmath=True)
def transform(
    x: ct.Array,
    out: ct.Array,
    tables: tuple[ct.Array, ...],
    factors: ct.Constant[Factors],
    rows: ct.Constant[int],
) -> None:
    p, q, r = factors
    index, shape = (ct.bid(0), 0), (rows, p * q * r)
    z = ct.load(x.real, index, shape), ct.load(x.imag, index, shape)
    z = stage(z, tables[0], tables[1], p, q * r)
    z = stage(z, tables[2], tables[3], q, r)
    z = matmul(reshape(z, (-1, r)), load_table(tables[4], (r, r)))
    real, imaginary = reshape(z, (rows, p, q, r))
    ct.store(out.real, index, real.permute((0, 3, 2, 1)).reshape(shape))
    ct.store(out.imag, index, imaginary.permute((0, 3, 2, 1)).reshape(shape))


def powers(rows: int, columns: int, order: int) -> ct.Array:
    """The real and imaginary parts of w ** (row * column), for a root of unity of that order."""
    angles = -2 * np.pi / order * np.outer(range(rows), range(columns))
    return np.array([np.cos(angles), np.sin(angles)], np.float32)


@functools.cache
def tables_for(p: int, q: int, r: int) -> tuple[ct.Array, ...]:
    first, second = powers(p, q * r, p * q * r), powers(q, r, q * r)
    return powers(p, p, p), first, powers(q, q, q), second, powers(r, r, r)


def fft(x: ct.Array, out: ct.Array, factors: Factors = (16, 16, 16), rows: int = 1) -> None:
    """`factors` are powers of two whose product is the length of a row of complex64."""
    if x.shape[1] != np.prod(factors):
        raise ValueError(f"the product of {factors} is not {x.shape[1]}, the length of a row")
    transform.execute(ct.cdiv(len(x), rows), x, out, tables_for(*factors), factors, rows)


if __name__ == "__main__":
    x = np.exp(2j * np.pi * 5 / 4096 * np.arange(4096)).astype(np.complex64)[None]
    out = np.empty_like(x)
    fft(x, out)
    print(f"the peak is at frequency {abs(out).argmax()}")
