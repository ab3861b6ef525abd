"""Native code agrees with the interpreter on generated kernels that read round their own place.

For a long run: pytest tests/python/test_neighbourhoods.py --seed 1000 --programs 500
"""

import collections

import numpy as np
import pytest
from trials import compare, seeds

import kernelcast as kc

pytestmark = pytest.mark.jit

PROGRAMS = 60
DTYPES = ["uint8", "int16", "int32", "int64", "float32", "float64"]
HEAD = """import kernelcast as kc
@kc.kernel
def k(a, table, at, out, n, r, scale):
    x, y = kc.global_id(0), kc.global_id(1)
    s = a[0]
"""

# Each reads `a`, of length n, at v or near it.
BORDERS = [
    "if 0 <= v < n:\n    s = s + a[v]",
    "if v < 0 or v >= len(a):\n    continue\ns = max(s, a[v])",
    "if v >= 0 and v < n and at[x] > 2:\n    s = s + a[v]",
    "if v > n - 1:\n    break\ns = s + a[v]",
    "if v < 0:\n    v = -v\nelif v >= n:\n    v = 2 * n - 2 - v\ns = s + a[v]",
    "if v <= n:\n    s = s + a[v]",
    "if v < 40:\n    s = s + 1\nelse:\n    s = s + a[v - 40]",
    "s = s + a[min(max(v, 0), n - 1)]",
]
OFFSETS = ["range(-r, r + 1)", "range(-2, 3)", "range(r, -r, -1)", "range(-y, 3)"]
WINDOWS = [
    "range(x - r, x + r + 1)",
    "range(max(x - r, 0), min(x + r + 1, n))",
    "range(max(0, x - 3), min(n - 1, x + r) + 1, 2)",
    "range(min(x + 2, n - 1), max(x - 3, -1), -1)",
    "range(at[x], at[x] + r)",
    "range(x + y, x + r)",
    "range(min(x + 1, 9))",
    "range(x // 2, min(x // 2 + r, n))",
]
CREEPING = [
    "x // 2",
    "x // 3 + y",
    "x >> 4",
    "min(x, 100)",
    "x - 100",
    "int(x * scale)",
    "n - 1 - int(x * scale)",
    "abs(x - n // 2)",
    "x * x // (2 * n)",
    "x // 2 + (5 if x % 41 == 9 else 0)",
]
LOOKUPS = ["at[x]", "at[x] & 7", "at[x] % 24 + 3", "x % 5", "at[x] - 1"]


def indented(text):
    return "".join(f"    {line}\n" for line in text.splitlines())


def draw_part(rng):
    def pick(choices):
        return choices[rng.integers(len(choices))]

    part = pick(
        [
            f"for d in {pick(OFFSETS)}:\n" + indented(f"v = x + d\n{pick(BORDERS)}"),
            f"for v in {pick(WINDOWS)}:\n" + indented(pick([*BORDERS, *["s = s + a[v]"] * 5])),
            f"s = s + a[{pick(CREEPING)}]",
            f"s = s + table[{pick(LOOKUPS)}]",
        ]
    )
    around = pick(["for _ in range(r):\n", "if at[x] > 3:\n", "if y != 1:\n", *[""] * 6])
    update = pick(["out[y, x] += 1\n", *[""] * 7])
    return update + (around + indented(part) if around else part)


def draw_arguments(rng, dtypes, width, usual):
    """A launch that is not usual loses the bets that were made for one that is."""
    n = width + 8 if usual else width + int(rng.choice([8, 1, 0, -1, -50]))
    entries = int(rng.choice([30, 256] if usual else [30, 256, 29, 9, 0]))
    return {
        "a": rng.integers(0, 5, n).astype(dtypes[0]),
        "table": rng.integers(0, 5, entries).astype(dtypes[1]),
        "at": rng.integers(0, max(entries, 1), width).astype(np.uint8),
        "out": np.zeros((3, width)),
        "n": n,
        "r": 3 if usual else int(rng.choice([3, 3, 3, 40, 0, -1])),
        "scale": 0.7 if usual else float(rng.choice([0.7, 1, 1.02, 0, -0.4])),
    }


def test_generated_neighbourhoods(define, monkeypatch, pytestconfig):
    seen = collections.Counter()
    for seed in seeds(pytestconfig, PROGRAMS):
        rng = np.random.default_rng(seed)
        parts = [draw_part(rng) for _ in range(rng.integers(1, 3))]
        source = HEAD + "".join(
            map(indented, [*parts, "out[y, x] += s" if seed % 4 == 0 else "out[y, x] = s"])
        )
        schedule = f"0,{rng.choice([4, 8, 16, 32, 64])},{rng.choice(['1x1', '2x1', '1x2'])}x1"
        monkeypatch.setenv("KERNELCAST_SCHEDULE", schedule if seed % 3 else "")
        kernel, dtypes = define(source).k, rng.choice(DTYPES, 2)
        width = int(rng.integers(260, 400))
        print(f"--seed {seed} --programs 1", flush=True)  # for -s to show, should it crash
        try:
            for launch in range(4):
                arguments = draw_arguments(rng, dtypes, width, usual=launch == 0)
                trapped = compare(rng, kernel, kc.Range((width, 3)), arguments, ["out"])
                seen["traps" if trapped else "results"] += 1
        except Exception as error:
            error.add_note(f"--seed {seed} --programs 1\n{source}")
            raise
    print(seen)
    assert (seen["traps"] and seen["results"] > seen["traps"]) or pytestconfig.getoption("programs")


@pytest.mark.parametrize("step", [-1, 2, 3])
def test_a_creeping_index_follows_an_array_that_is_not_dense(step):
    @kc.kernel
    def k(a, out):
        i = kc.global_id(0)
        out[i] = a[i // 7]

    packed = np.zeros(400, [("flag", "u1"), ("value", "f4")])["value"]
    for a in (np.zeros(400, np.float32)[::step], packed[::step]):
        a[:] = np.arange(len(a))
        out = np.zeros(7 * len(a), np.float32)
        assert k.execute(len(out), a, out, unit="jit").unit == "jit"
        assert (out == np.repeat(a, 7)).all()
