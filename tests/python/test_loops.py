"""Native code agrees with the interpreter on generated loops, over arrays just long enough.

For a long run: pytest tests/python/test_loops.py --seed 1000 --programs 500
"""

import collections
import itertools
import re

import numpy as np
import pytest
from loop_generator import OWN, SLOTS, Program
from trials import attempt, compare, copied, seeds

import kernelcast as kc

pytestmark = pytest.mark.jit

PROGRAMS = 100
LONGEST_TABLE = 1024
OUTPUTS = ["out", "real", "own", "by2", "by3", "by4"]
FEATURES = ["proven", "spread", "across", "truncate", "add_capped"]


def draw_schedule(rng):
    """Most have a factor for the loops; none leaves the choice to the JIT."""
    copies = rng.choice(["1x1x1", "1x1x1", "1x1x1", "2x1x1", "1x2x1", "3x1x1", "2x2x1"])
    trips = rng.choice(["", "", "x1", "x1", "x2", "x3"])
    forced = f"{rng.choice([0, 0, 0, 1])},{rng.choice([1, 2, 4, 4, 8, 8, 8, 16])},{copies}{trips}"
    return forced if rng.random() < 0.85 else ""


def draw_table(rng, dtype, plain):
    if dtype.startswith("float"):
        table = (rng.integers(-16, 17, LONGEST_TABLE) / 2).astype(dtype)
        if not plain and rng.random() < 0.5:
            table = np.minimum(table, 0) * rng.choice([1, -1]).astype(dtype)
            odd = rng.choice([0.0, -0.0, np.nan, -0.0], LONGEST_TABLE)
            table = np.where(rng.random(LONGEST_TABLE) < 0.1, odd, table).astype(dtype)
        return table
    small = rng.integers(0, rng.choice([8, 40, 256]), LONGEST_TABLE)
    large = rng.integers(-(2**63), 2**63, LONGEST_TABLE)
    return np.where(rng.random(LONGEST_TABLE) < rng.choice([0, 0.02, 1]), large, small).astype(
        dtype
    )


def cut_tables(kernel, size, arguments, tables):
    """Leaves each as short as it can be without a trap."""
    scratch = copied(arguments)
    for name in [] if attempt(kernel, "vm", size, scratch) else tables:
        low, high = 0, LONGEST_TABLE
        while low < high:
            middle = (low + high) // 2
            trap = attempt(kernel, "vm", size, scratch | {name: arguments[name][:middle]})
            low, high = (middle + 1, high) if trap else (low, middle)
        scratch[name] = arguments[name] = arguments[name][:high]


def draw_arguments(rng, program, width, height):
    at = rng.integers(0, 40, OWN)
    at[rng.random(OWN) < rng.choice([0, 0, 0.03, 0.5])] = rng.choice([-1, -3, 60])
    return {
        "a": np.zeros(rng.integers(33, 70)),
        "at": at,
        "grid": rng.integers(-9, 9, (OWN, OWN), np.int32),
        "out": rng.integers(0, 9, (SLOTS, height, width)),
        "real": np.ones((SLOTS, height, width)),
        "own": rng.integers(0, 9, (height, width, OWN), np.int32),
        "by2": np.ones((height, width, 2), np.float64),
        "by3": np.ones((height, width, 3), np.uint8),
        "by4": np.ones((height, width, 4), np.int32),
        "n": int(rng.integers(33, 70) if rng.random() < 0.9 else rng.integers(-1, 9)),
        "m": int(rng.choice([3, 3, 3, 3, 3, 3, 0, -1])),
    } | {name: draw_table(rng, dtype, program.fast) for name, dtype in program.tables.items()}


def check_program(rng, kernel, program, seen):
    """Later launches mostly meet the code that was compiled for the first."""
    width, height = int(rng.choice([3, 17, 33, 40, 50])), int(rng.choice([1, 2, 5]))
    for _ in range(2):
        corner = (int(rng.choice([0, 0, 0, 0, 1])), 0)
        size = kc.Range((width - corner[0], height), offset=corner)
        arguments = draw_arguments(rng, program, width, height)
        cut_tables(kernel, size, arguments, program.tables)
        launches = [arguments]
        for name in [n for n in program.tables if len(arguments[n]) > 33][:2]:
            launches.append(arguments | {name: arguments[name][:-1]})
        for launch in launches:
            trapped = compare(rng, kernel, size, launch, OUTPUTS, not program.fast)
            seen["traps" if trapped else "results"] += 1


def test_generated_loops(define, monkeypatch, tmp_path, pytestconfig):
    monkeypatch.setenv("KERNELCAST_DUMP", str(tmp_path))
    seen = collections.Counter()
    for seed in seeds(pytestconfig, PROGRAMS):
        program, rng = Program(seed), np.random.default_rng(seed)
        schedule = draw_schedule(rng)
        monkeypatch.setenv("KERNELCAST_SCHEDULE", schedule)
        print(f"--seed {seed} --programs 1", flush=True)  # for -s to show, should it crash
        try:
            check_program(rng, define(program.source).k, program, seen)
        except Exception as error:
            error.add_note(f"--seed {seed} --programs 1, as '{schedule}'\n{program.source}")
            raise
        seen.update(set(re.findall(r"= (\w+)", (tmp_path / "scalar.ir").read_text())))
    reached = {name: seen[name] for name in [*FEATURES, "traps", "results"]}
    print(reached)
    assert all(reached.values()) or pytestconfig.getoption("programs")


# Python's own counters are all i64.
COUNTING = """
kernel k(a: i32[], out: i64[], first: {T}, last: {T}, origin: i64)
    var k: {T}, s: i64
    $first set $k
    loop
        $k $last {leave} break_if
        $s  $a $k convert i64 $origin sub global_id 0 add load convert i64  add  set $s
        $k {step}{T} {move}  set $k
    end
    $out global_id 0 $s store
end
"""


def test_counters_at_the_ends_of_their_types(monkeypatch, tmp_path, pytestconfig):
    """One that wraps leaves the array, and so traps."""
    for seed in seeds(pytestconfig, 24):
        rng = np.random.default_rng(seed)
        kind = ["i32", "u32", "i8", "u8", "i16", "i64"][seed % 6]
        limits = np.iinfo(kind.replace("i", "int").replace("u", "uint"))
        leave = ["ge", "gt", "le", "lt"][seed // 6 % 4]
        up, step = leave[0] == "g", rng.choice([1, 1, 1, 2, 5])
        text = COUNTING.format(T=kind, leave=leave, step=step, move="add" if up else "sub")
        (tmp_path / "k.kca").write_text(text)
        kernel = kc.load(tmp_path / "k.kca")
        monkeypatch.setenv("KERNELCAST_SCHEDULE", draw_schedule(rng))
        origin = limits.max - 59 if up else limits.min
        for margin, trips, spare in itertools.product([7, 1, 0], [40, 1, 0, -3], [0, -1, -2]):
            last = limits.max - margin if up else limits.min + margin
            first = min(max(last - trips if up else last + trips, limits.min), limits.max)
            a = rng.integers(0, 99, max(first, last) - origin + 40 + spare, np.int32)
            arguments = {"a": a, "out": np.zeros(40, int), "origin": origin}
            try:
                compare(rng, kernel, 40, arguments | {"first": first, "last": last}, ["out"])
            except Exception as error:
                error.add_note(f"--seed {seed} --programs 1, from {first} to {last}\n{text}")
                raise
