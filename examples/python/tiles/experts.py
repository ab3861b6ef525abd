"""A mixture of experts: each token goes through a few of many gated networks.

A *visit* is one token's turn with one expert. The visits are sorted by expert into *parties* of one
size. A party's tokens are gathered as the columns of a matrix, so that the expert's weights, which
are much the larger, are multiplied as they lie.
"""

import numpy as np

from kernelcast import tile as ct

Sizes = tuple[int, int, int]  # the visits in a party, a block's outputs, and the inputs of one step


def project(weights: ct.Array, inputs: ct.Array, sizes: Sizes) -> ct.Tile:
    """This block's rows of `weights @ inputs`."""
    visits, outputs, depth = sizes
    total = ct.zeros((outputs, visits), ct.float32)
    for step in range(ct.cdiv(len(inputs), depth)):
        left = ct.load(weights, (ct.bid(1), step), (outputs, depth))
        total = ct.mma(left, ct.load(inputs, (step, 0), (depth, visits)), total)
    return total


@ct.kernel
def dispatch(
    tokens: ct.Array, visits: ct.Array, inputs: ct.Array, per_token: int, sizes: ct.Constant[Sizes]
) -> None:
    party, step, (size, _, depth) = ct.bid(0), ct.bid(1), sizes
    rows, columns = ct.load(visits, party, size) // per_token, ct.arange(depth, start=step * depth)
    ct.store(inputs[party], (step, 0), ct.gather(tokens, (rows[:, None], columns)).transpose())


@ct.kernel(fastmath=True)
def expand(
    inputs: ct.Array,
    gates: ct.Array,
    ups: ct.Array,
    experts: ct.Array,
    hidden: ct.Array,
    sizes: ct.Constant[Sizes],
) -> None:
    party = ct.bid(0)
    gate = project(gates[experts[party]], inputs[party], sizes)
    up = project(ups[experts[party]], inputs[party], sizes)
    ct.store(hidden[party], (ct.bid(1), 0), (gate / (1 + ct.exp(-gate)) * up).astype(hidden.dtype))


@ct.kernel
def contract(
    hidden: ct.Array,
    downs: ct.Array,
    experts: ct.Array,
    visits: ct.Array,
    results: ct.Array,
    sizes: ct.Constant[Sizes],
) -> None:
    party, (size, outputs, _) = ct.bid(0), sizes
    total = project(downs[experts[party]], hidden[party], sizes)
    rows, columns = ct.load(visits, party, size), ct.arange(outputs, start=ct.bid(1) * outputs)
    ct.scatter(results, (rows[:, None], columns), total.transpose())


@ct.kernel(fastmath=True)
def blend(results: ct.Array, shares: ct.Array, out: ct.Array, width: ct.Constant[int]) -> None:
    column, token, per_token = ct.bid(0), ct.bid(1), shares.shape[1]
    total = ct.zeros(width, ct.float32)
    for turn in range(per_token):
        total += shares[token, turn] * ct.load(results[token * per_token + turn], column, width)
    ct.store(out[token], column, total.astype(out.dtype))


def make_parties(choices: ct.Array, size: int) -> tuple[ct.Array, ct.Array]:
    """Each party's expert, and the visits of all the parties.

    A party is filled up with a visit past the last, which gathers zeros and scatters nothing.
    """
    experts = choices.ravel()
    counts = np.bincount(experts)
    parties = ct.cdiv(counts, size)
    gaps = parties * size - counts
    order = np.argsort(experts, kind="stable")
    visits = np.full(parties.sum() * size, len(experts), np.int32)
    visits[np.arange(len(order)) + (np.cumsum(gaps) - gaps)[experts[order]]] = order
    return np.repeat(np.arange(len(parties)), parties), visits


def mixture(
    tokens: ct.Array,
    weights: tuple[ct.Array, ct.Array, ct.Array],
    choices: ct.Array,
    shares: ct.Array,
    out: ct.Array,
    sizes: Sizes = (32, 256, 128),
) -> None:
    """Token t goes to the experts `choices[t]`, whose results count by `shares[t]`.

    `weights` are the gate, up and down projections, with the axes expert, output and input.
    """
    (gates, ups, downs), (size, outputs, depth) = weights, sizes
    experts, visits = make_parties(choices, size)
    parties, (features, inner) = len(experts), downs.shape[1:]
    inputs, hidden = (np.empty((parties, n, size), tokens.dtype) for n in (features, inner))
    results, columns = np.empty((choices.size, features), np.float32), ct.cdiv(features, outputs)
    steps, per_token = ct.cdiv(features, depth), choices.shape[1]
    dispatch.execute((parties, steps), tokens, visits, inputs, per_token, sizes)
    expand.execute((parties, ct.cdiv(inner, outputs)), inputs, gates, ups, experts, hidden, sizes)
    contract.execute((parties, columns), hidden, downs, experts, visits, results, sizes)
    blend.execute((columns, len(tokens)), results, shares, out, outputs)


if __name__ == "__main__":
    random = np.random.default_rng(0)
    tokens = random.standard_normal((3, 4), np.float32)
    gates, ups, downs = random.standard_normal((3, 5, 4, 4), np.float32)
    choices, shares = np.array([[0, 4], [4, 2], [1, 0]]), np.full((3, 2), 0.5, np.float32)
    out = np.empty_like(tokens)
    mixture(tokens, (gates, ups, downs), choices, shares, out)
    print(out)
