"""Prints the timings as Markdown tables, with their ratios to the targets."""

import os
import statistics
from collections.abc import Iterable, Iterator
from importlib import metadata

from problems import BENCHMARKS

Row = dict[str, float]  # seconds, by side; a side that failed or was not run is absent
Timings = dict[str, Row]  # by benchmark
PEERS = "numba", "taichi"
FIRST_RESULT = "first"


def figure(value: float | None, scale: float = 1) -> str:
    if value is None:
        return "-"
    value *= scale
    return f"{value:.0f}" if value >= 100 else f"{value:#.3g}"


def print_table(heading: list[str], rows: Iterable[list[str]]) -> None:
    lines = ["| " + " | ".join(row) + " |" for row in [heading, *rows]]
    if len(lines) > 1:
        print("", lines[0], "|---" + "|--:" * (len(heading) - 1) + "|", *lines[1:], sep="\n")


def speed(row: Row, side: str, others: Iterable[str]) -> float | None:
    """How many times as fast a side is as the best of the others."""
    times = [row[other] for other in others if other in row]
    return min(times) / row[side] if times and side in row else None


def suite_rows(suite: Timings, sides: list[str]) -> Iterator[list[str]]:
    for name, row in suite.items():
        times = (figure(row.get(side), 1e3) for side in sides)
        yield [BENCHMARKS[name].title, *times, figure(speed(row, "cpu", PEERS))]


def overhead_rows(timings: Timings, sides: list[str]) -> Iterator[list[str]]:
    for name, title, scale in [
        ("add", "Warm launch of a 256-element add, µs", 1e6),
        (FIRST_RESULT, "Import, define and first result, ms", 1e3),
    ]:
        if name in timings:
            yield [title, *(figure(timings[name].get(side), scale) for side in sides)]


def target_rows(timings: Timings, suite: Timings) -> Iterator[list[str]]:
    compute = [name for name in suite if BENCHMARKS[name].bound_by == "compute"]
    mean, numba = statistics.geometric_mean, ["numba"]
    for title, names, side, others, combine, target in [
        ("Compute-bound kernels over the best peer, mean", compute, "cpu", PEERS, mean, 6),
        ("The same, strict", compute, "strict", PEERS, mean, None),
        ("The worst kernel over the best peer", suite, "cpu", PEERS, min, 0.9),
        ("The interpreter over Numba, mean", suite, "vm", numba, mean, 0.5),
        ("Python over bytecode, mean", suite, "cpu", ["bytecode"], mean, None),
        ("A warm launch over Numba's", ["add"], "cpu", numba, min, 2),
        ("A first result over Numba's", [FIRST_RESULT], "cpu", numba, min, 20),
    ]:
        ratios = [speed(timings.get(name, {}), side, others) for name in names]
        if ratios and None not in ratios:
            ratio = combine(ratios)
            verdict = [str(target), "met" if ratio >= target else "missed"] if target else ["", ""]
            yield [title, figure(ratio), *verdict]


def print_tables(timings: Timings, sides: list[str]) -> None:
    peers = "".join(f", {side} {metadata.version(side)}" for side in sides if side in PEERS)
    print(f"{len(os.sched_getaffinity(0))} processors{peers}. Means are geometric.")
    suite = {
        name: timings[name]
        for name, benchmark in BENCHMARKS.items()
        if name in timings and benchmark.bound_by != "launch"
    }
    print_table(["Median ms", *sides, "Best peer / cpu"], suite_rows(suite, sides))
    print_table(["Overhead", *sides], overhead_rows(timings, sides))
    print_table(["Speed", "Ratio", "Target", ""], target_rows(timings, suite))
