"""A mixture of experts: each token goes through a few of many gated networks.

A *visit* is one token's turn with one expert. The visits are sorted by expert into tiles, so that a
block gathers its tokens and multiplies them by one expert's weights.
"""

import numpy as np

from kernelcast import tile as ct

Sizes = tuple[int, int, int]  # of a tile: its visits, its outputs, and the inputs of one step


def project(inputs: ct.Array, rows: ct.Tile, weights: ct.Array, sizes: Sizes) -> ct.Tile:
    """This block's columns of `inputs[rows] @ weights.T`."""
    visits, outputs, depth = sizes
    total = ct.zeros((visits, outputs), ct.float32)
    for step in range(ct.cdiv(inputs.shape[1], depth)):
        left = ct.gather(inputs, (rows[:, None], ct.arange(depth, start=step * depth)))
        right = ct.load(weights, (step, ct.bid(1)), (depth, outputs), order="F")
        total = ct.mma(left, right, total)
    return total


@ct.kernel(fastmath=True)
def expand(
    tokens: ct.Array,
    gates: ct.Array,
    ups: ct.Array,
    plan: tuple[ct.Array, ct.Array],
    hidden: ct.Array,
    per_token: int,
    sizes: ct.Constant[Sizes],
) -> None:
    block = ct.bid(0)
    expert, rows = plan[0][block], ct.load(plan[1], block, sizes[0]) // per_token
    gate, up = (
        project(tokens, rows, gates[expert], sizes),
        project(tokens, rows, ups[expert], sizes),
    )
    ct.store(hidden, (block, ct.bid(1)), (gate / (1 + ct.exp(-gate)) * up).astype(hidden.dtype))


@ct.kernel(fastmath=True)
def contract(
    hidden: ct.Array,
    downs: ct.Array,
    plan: tuple[ct.Array, ct.Array],
    results: ct.Array,
    sizes: ct.Constant[Sizes],
) -> None:
    block, (visits, outputs, _) = ct.bid(0), sizes
    total = project(hidden, ct.arange(visits, start=block * visits), downs[plan[0][block]], sizes)
    rows, columns = ct.load(plan[1], block, visits), ct.arange(outputs, start=ct.bid(1) * outputs)
    ct.scatter(results, (rows[:, None], columns), total)


@ct.kernel(fastmath=True)
def blend(results: ct.Array, shares: ct.Array, out: ct.Array, width: ct.Constant[int]) -> None:
    column, token, per_token = ct.bid(0), ct.bid(1), shares.shape[1]
    total = ct.zeros(width, ct.float32)
    for turn in range(per_token):
        total += shares[token, turn] * ct.load(results[token * per_token + turn], column, width)
    ct.store(out[token], column, total.astype(out.dtype))


def make_plan(choices: ct.Array, size: int) -> tuple[ct.Array, ct.Array]:
    """Each tile's expert, and the visits in all the tiles.

    A tile is filled up with a visit past the last, which gathers zeros and scatters nothing.
    """
    experts = choices.ravel()
    counts = np.bincount(experts)
    tiles = ct.cdiv(counts, size)
    gaps = tiles * size - counts
    order = np.argsort(experts, kind="stable")
    visits = np.full(tiles.sum() * size, len(experts), np.int32)
    visits[np.arange(len(order)) + (np.cumsum(gaps) - gaps)[experts[order]]] = order
    return np.repeat(np.arange(len(tiles)), tiles), visits


def mixture(
    tokens: ct.Array,
    weights: tuple[ct.Array, ct.Array, ct.Array],
    choices: ct.Array,
    shares: ct.Array,
    out: ct.Array,
    sizes: Sizes = (32, 128, 64),
) -> None:
    """Token t goes to the experts `choices[t]`, whose results count by `shares[t]`.

    `weights` are the gate, up and down projections, with the axes expert, output and input.
    """
    gates, ups, downs = weights
    plan = experts, visits = make_plan(choices, sizes[0])
    features, inner = downs.shape[1:]
    hidden = np.empty((len(visits), inner), tokens.dtype)
    results = np.empty((choices.size, features), np.float32)
    blocks = len(experts), ct.cdiv(inner, sizes[1])
    expand.execute(blocks, tokens, gates, ups, plan, hidden, choices.shape[1], sizes)
    columns = ct.cdiv(features, sizes[1])
    contract.execute((len(experts), columns), hidden, downs, plan, results, sizes)
    blend.execute((columns, len(tokens)), results, shares, out, sizes[1])


if __name__ == "__main__":
    random = np.random.default_rng(0)
    tokens = random.standard_normal((3, 4), np.float32)
    gates, ups, downs = random.standard_normal((3, 5, 4, 4), np.float32)
    choices, shares = np.array([[0, 4], [4, 2], [1, 0]]), np.full((3, 2), 0.5, np.float32)
    out = np.empty_like(tokens)
    mixture(tokens, (gates, ups, downs), choices, shares, out)
    print(out)
