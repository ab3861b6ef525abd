"""Layer normalisation and its gradients. A row fits in a tile, and is read once."""

import numpy as np

import kernelcast as kc
from kernelcast import tile as ct


def load_row(matrix: ct.Array, row: int, width: int) -> ct.Tile:
    return ct.load(matrix[row], 0, width).astype(ct.float32)


@ct.kernel(fastmath=True)
def normalise(
    x: ct.Array,
    weight: ct.Array,
    bias: ct.Array,
    out: ct.Array,
    moments: ct.Array,
    epsilon: float,
    width: ct.Constant[int],
) -> None:
    row, columns = ct.bid(0), x.shape[1]
    values = load_row(x, row, width)
    mean = ct.sum(values) / columns
    centred = ct.where(ct.arange(width) < columns, values - mean, 0)
    scale = ct.rsqrt(ct.sum(centred * centred) / columns + epsilon)
    result = centred * scale * ct.load(weight, 0, width) + ct.load(bias, 0, width)
    ct.store(out[row], 0, result.astype(out.dtype))
    moments[row] = mean, scale


@ct.kernel(fastmath=True)
def differentiate(
    x: ct.Array,
    weight: ct.Array,
    moments: ct.Array,
    d_out: ct.Array,
    d_x: ct.Array,
    shares: ct.Array,
    band: int,
    width: ct.Constant[int],
) -> None:
    """A block takes a band of rows, and leaves its share of the parameters' gradients."""
    block, (rows, columns) = ct.bid(0), x.shape
    d_weight = d_bias = ct.zeros(width, ct.float32)
    for row in range(block * band, min(rows, (block + 1) * band)):
        mean, scale = moments[row, 0], moments[row, 1]
        normal = (load_row(x, row, width) - mean) * scale
        slope = load_row(d_out, row, width)  # Its padding is 0, which cancels that of `normal`.
        weighted = slope * ct.load(weight, 0, width)
        along, level = ct.sum(weighted * normal) / columns, ct.sum(weighted) / columns
        ct.store(d_x[row], 0, ((weighted - normal * along - level) * scale).astype(d_x.dtype))
        d_weight += slope * normal
        d_bias += slope
    ct.store(shares[0, block], 0, d_weight)
    ct.store(shares[1, block], 0, d_bias)


@ct.kernel(fastmath=True)
def add_shares(shares: ct.Array, totals: ct.Array, shape: ct.Constant[tuple[int, int]]) -> None:
    column, which = ct.bid(0), ct.bid(1)
    total = ct.zeros(shape, ct.float32)
    for row in range(ct.num_tiles(shares[which], 0, shape)):
        total += ct.load(shares[which], (row, column), shape)
    ct.store(totals[which], column, ct.sum(total, 0).astype(totals.dtype))


def width_of(x: ct.Array) -> int:
    return 1 << (x.shape[1] - 1).bit_length()


def forward(
    x: ct.Array,
    weight: ct.Array,
    bias: ct.Array,
    out: ct.Array,
    moments: ct.Array,
    epsilon: float = 1e-5,
) -> None:
    """`moments` gets each row's mean, and the reciprocal of its deviation, for `backward`."""
    normalise.execute(len(x), x, weight, bias, out, moments, epsilon, width_of(x))


def backward(
    x: ct.Array,
    weight: ct.Array,
    moments: ct.Array,
    d_out: ct.Array,
    d_x: ct.Array,
    d_parameters: ct.Array,
    band: int = 64,
) -> None:
    """The two rows of `d_parameters` get the gradients of the weight and the bias."""
    bands, columns, shape = ct.cdiv(len(x), band), x.shape[1], (8, 128)
    shares = kc.Array((2, bands, columns), np.float32, kc.unit_of(x))
    differentiate.execute(bands, x, weight, moments, d_out, d_x, shares, band, width_of(x))
    add_shares.execute((ct.cdiv(columns, shape[1]), 2), shares, d_parameters, shape)


if __name__ == "__main__":
    x = np.float32([[1, 2, 3], [10, 0, -10]])
    out, moments = np.empty_like(x), np.empty((2, 2), np.float32)
    forward(x, np.ones(3, np.float32), np.zeros(3, np.float32), out, moments)
    print(out)
