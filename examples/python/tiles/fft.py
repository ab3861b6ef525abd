"""The Fourier transform of each row, in three stages of Cooley and Tukey's method.

A row of p * q * r numbers is a box with those sides. Each stage transforms the box along one side,
twiddles the result, and turns the next side to the front. A stage is made of butterflies: as a
matrix product it would take several times the arithmetic, which only tensor cores repay.
"""

import functools
import math

import numpy as np

from kernelcast import tile as ct

Three = tuple[int, int, int]
Complex = tuple[ct.Tile, ct.Tile]  # the real parts, and the imaginary ones


def times(a: Complex, b: Complex) -> Complex:
    return a[0] * b[0] - a[1] * b[1], a[0] * b[1] + a[1] * b[0]


def halves(x: ct.Tile) -> tuple[ct.Tile, ct.Tile]:
    shape = x.shape[0] // 2, *x.shape[1:]
    return x.extract((0, 0, 0), shape), x.extract((1, 0, 0), shape)


def alternate(z: Complex, first: int) -> Complex:
    """Every second plane, from plane 0 or 1."""
    planes, rows, columns = z[0].shape
    pairs, index, shape = (-1, 2 * rows, columns), (0, first, 0), (planes // 2, rows, columns)
    return z[0].reshape(pairs).extract(index, shape), z[1].reshape(pairs).extract(index, shape)


def butterfly(even: ct.Tile, odd: ct.Tile) -> ct.Tile:
    return ct.cat((even + odd, even - odd), 0)


def spectrum(z: Complex, roots: Complex) -> Complex:
    """The transform along the first axis, given a root of unity for each plane."""
    planes = z[0].shape[0]
    if planes == 1:
        return z
    even = spectrum(alternate(z, 0), alternate(roots, 0))
    odd = spectrum(alternate(z, 1), alternate(roots, 0))
    if planes > 2:
        odd = times(odd, (halves(roots[0])[0], halves(roots[1])[0]))
    return butterfly(even[0], odd[0]), butterfly(even[1], odd[1])


def load(table: ct.Array) -> Complex:
    shape = table.shape[1:]
    return ct.load(table[0], (0, 0, 0), shape), ct.load(table[1], (0, 0, 0), shape)


def stage(z: Complex, roots: ct.Array, twiddles: ct.Array | None, axes: Three) -> Complex:
    z = spectrum(z, load(roots))
    if twiddles is not None:
        z = times(z, load(twiddles))
    real, imaginary = halves(ct.cat(z, 0))  # As one tile, they are computed in one pass.
    return real.permute(axes), imaginary.permute(axes)


@ct.kernel(fastmath=True)
def transform(
    x: ct.Array,
    out: ct.Array,
    roots: tuple[ct.Array, ...],
    twiddles: tuple[ct.Array, ...],
    box: ct.Constant[Three],
) -> None:
    row, length = ct.bid(0), math.prod(box)
    z = ct.load(x[row].real, 0, length).reshape(box), ct.load(x[row].imag, 0, length).reshape(box)
    z = stage(z, roots[0], twiddles[0], (1, 0, 2))
    z = stage(z, roots[1], twiddles[1], (2, 0, 1))
    z = stage(z, roots[2], None, (0, 1, 2))
    ct.store(out[row].real, 0, z[0].reshape(length))
    ct.store(out[row].imag, 0, z[1].reshape(length))


def as_table(turns: ct.Array, shape: Three) -> ct.Array:
    """The real and imaginary parts of the points that lie so far round the circle, clockwise."""
    angles = -2 * np.pi * turns.reshape(shape)
    return np.array([np.cos(angles), np.sin(angles)], np.float32)


@functools.cache
def tables_for(p: int, q: int, r: int) -> tuple[tuple[ct.Array, ...], ...]:
    roots = tuple(as_table(np.arange(side) / side, (side, 1, 1)) for side in (p, q, r))
    first = as_table(np.outer(range(p), range(q * r)) / (p * q * r), (p, q, r))
    return roots, (first, as_table(np.outer(range(q), range(r)) / (q * r), (q, 1, r)))


def fft(x: ct.Array, out: ct.Array, box: Three = (16, 16, 16)) -> None:
    """For rows of complex64. A row that does not fill the box is padded with zeros."""
    transform.execute(len(x), x, out, *tables_for(*box), box)


if __name__ == "__main__":
    x = np.exp(2j * np.pi * 5 / 4096 * np.arange(4096)).astype(np.complex64)[None]
    out = np.empty_like(x)
    fft(x, out)
    print(f"the peak is at frequency {abs(out).argmax()}")
