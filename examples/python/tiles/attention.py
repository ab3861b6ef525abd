"""Causal attention that never holds all the scores.

A block takes a tile of queries through the keys that they may see. It keeps a softmax of the scores
so far, and scales that down whenever a greater score comes.
"""

import math

import numpy as np

from kernelcast import tile as ct

Sizes = tuple[int, int]  # the queries in a block, and the keys in one step


@ct.kernel(fastmath=True)
def attend(
    queries: ct.Array,
    keys: ct.Array,
    values: ct.Array,
    out: ct.Array,
    sizes: ct.Constant[Sizes],
    width: ct.Constant[int],
) -> None:
    rows, columns = sizes
    block, head = ct.bid(0), (ct.bid(2), ct.bid(1))
    first, length = block * rows, queries.shape[2]
    scale = math.log2(math.e) / math.sqrt(queries.shape[3])  # for powers of 2
    query = ct.load(queries[head], (block, 0), (rows, width))
    peak = ct.full((rows, 1), -math.inf, ct.float32)
    total = ct.zeros((rows, 1), ct.float32)
    result = ct.zeros((rows, width), ct.float32)
    for step in range(ct.cdiv(min(first + rows, length), columns)):
        key = ct.load(keys[head], (0, step), (width, columns), order="F")
        scores = ct.mma(query, key, ct.zeros((rows, columns), ct.float32))
        if (step + 1) * columns > first + 1:  # Some of these keys come after some of the queries.
            seen = ct.arange(columns, start=step * columns) <= ct.arange(rows, start=first)[:, None]
            scores = ct.where(seen, scores, -math.inf)
        new_peak = ct.maximum(peak, ct.max(scores, 1, keepdims=True) * scale)
        weights, decay = ct.exp2(scores * scale - new_peak), ct.exp2(peak - new_peak)
        peak, total = new_peak, total * decay + ct.sum(weights, 1, keepdims=True)
        value = ct.load(values[head], (step, 0), (columns, width))
        result = ct.mma(weights.astype(values.dtype), value, result * decay)
    ct.store(out[head], (block, 0), (result / total).astype(out.dtype))


def attention(
    queries: ct.Array, keys: ct.Array, values: ct.Array, out: ct.Array, sizes: Sizes = (64, 64)
) -> None:
    """Each array has the axes batch, head, position and feature."""
    batch, heads, length, features = queries.shape
    blocks = ct.cdiv(length, sizes[0]), heads, batch
    attend.execute(blocks, queries, keys, values, out, sizes, 1 << (features - 1).bit_length())


if __name__ == "__main__":
    alike = np.ones((1, 1, 4, 2), np.float32)
    out = np.empty_like(alike)
    attention(alike, alike, np.arange(8, dtype=np.float32).reshape(alike.shape), out)
    print(f"with equal scores, each position gets the mean of the values so far:\n{out[0, 0]}")
