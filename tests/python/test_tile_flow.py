"""Tiles keep their values through random nests of loops, branches and early exits.

That is where buffers are updated in place and used again. `check` runs the form that a GPU gets,
and fails if it lacks a barrier. --seed and --programs choose other programs.
"""

import random

import numpy as np
import pytest
import tile_model
from numpy.testing import assert_array_equal

from kernelcast import tile as ct

PROGRAMS = {"vm": 300, "check": 100, "jit": 20}
HEADER = """\
import numpy as np
from kernelcast import tile as ct

def load(array):
    return ct.load(array, (0, 0), ({side}, {side}), order=(0, 1), padding=0)

def greatest(tile, axis):
    return ct.max(tile, axis, keepdims=True, propagate_nan=True)

def kernel(out, limit):
"""
NAMES = "a", "b", "c", "d"
EXPRESSIONS = [
    "{0}",
    "{0}",
    "{0} + {1}",
    "{0} * 3 + n",
    "({0} // 7) ^ {1}",
    "{0}.transpose()",
    "{0} - {1}.transpose()",
    "ct.cumsum({0}, 1, reverse=False)",
    "{0} + greatest({1}, 0)",
    "ct.mma({0}.astype(np.int8), {1}.astype(np.int8), {2})",
    "load(out[0]) + {0}",
]
CONDITIONS = ["n % 2 == 0", "n % 3 == 1", "n > limit", "greatest({0} ^ {1}, None).item() % 2 == 0"]


def statements(chance, depth, in_loop):
    def some(patterns):
        return chance.choice(patterns).format(*chance.choices(NAMES, k=3))

    def nested(in_loop):
        return [f"    {line}" for line in statements(chance, depth - 1, in_loop)]

    for _ in range(chance.randint(1, 4)):
        kind = chance.randrange(9 if depth else 6)
        if kind < 3:
            yield f"{chance.choice(NAMES)} = {some(EXPRESSIONS)}"
        elif kind == 3:
            yield f"{', '.join(chance.sample(NAMES, 2))} = {some(EXPRESSIONS)}, {some(EXPRESSIONS)}"
        elif kind == 4:
            yield f"ct.store(out[0], (0, 0), {some(EXPRESSIONS)}, order=(0, 1))"
        elif kind == 5:
            jump = chance.choice(["break", "continue"]) if in_loop else "n += 1"
            yield f"if {some(CONDITIONS)}: {jump}"
        elif kind == 6:
            yield from [f"if {some(CONDITIONS)}:", *nested(in_loop), "else:", *nested(in_loop)]
        else:
            yield from [f"for _ in range(limit - {chance.randint(2, 5)}):", "    n += 1"]
            yield from nested(True)


def program(seed):
    chance = random.Random(seed)
    side = chance.choice([2, 8, 32])
    lines = [
        "n = 0",
        *(f"{name} = load(out[{i}])" for i, name in enumerate(NAMES)),
        *statements(chance, 3, False),
        *(
            f"ct.store(out[{i}], (0, 0), {chance.choice(NAMES)}, order=(0, 1))"
            for i in range(1, len(NAMES))
        ),
    ]
    return HEADER.format(side=side) + "".join(f"    {line}\n" for line in lines), side


@pytest.mark.parametrize(
    "where",
    [pytest.param(u, marks=pytest.mark.jit if u == "jit" else pytest.mark.vm) for u in PROGRAMS],
)
def test_random_control_flow(where, define, pytestconfig, monkeypatch):
    first = pytestconfig.getoption("seed")
    for seed in range(first, first + (pytestconfig.getoption("programs") or PROGRAMS[where])):
        source, side = program(seed)
        module = define(source)
        out = np.random.default_rng(seed).integers(-99, 99, (len(NAMES), side, side), np.int32)
        expected = out.copy()
        monkeypatch.setenv("KERNELCAST_TENSOR_CORES", str(seed % 2))
        ct.kernel(module.kernel).execute(1, out, 5, unit=where)
        module.ct = tile_model
        module.kernel(expected, 5)
        assert_array_equal(out, expected, f"seed {seed}:\n{source}")
