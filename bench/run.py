"""Times each kernel on each side, checks every result, and prints Markdown tables."""

import argparse
import importlib.util
import os
import sys
from functools import partial
from pathlib import Path

import numpy as np
import overheads
from chart import draw_chart
from contest import Contest, Pace, Worker, hold_contests, run_apart
from options import Parser, open_results
from posing import Benchmark, find_benchmarks
from results import Results, Timing
from sides import SIDES, Side
from tables import figure, print_tables
from with_peers import AVX2_AT_MOST

COMPILE = "compile"
SIDE_HELP = {name: side.description for name, side in SIDES.items()} | {
    COMPILE: "the JIT's time for the kernel of cpu"
}
EXTRAS = {
    "first": "From source to a first result, in a new process",
    "growth": "Compile time against the size of a kernel",
    "scalar": "Compiles for a scalar that changes at each launch",
}


def parse_options(benchmarks: dict[str, Benchmark]) -> argparse.Namespace:
    titles = {name: each.title for name, each in benchmarks.items()} | EXTRAS
    parser = Parser(__doc__, benchmarks, titles, SIDE_HELP)
    add = parser.add_argument
    add("--isa", choices=["avx2"], help="turn AVX-512 off on all sides, and leave out Taichi")
    add("--chart", type=Path, metavar="FILE", help="draw the ratios there, as SVG")
    options = parser.parse()
    if options.isa and "taichi" in (options.sides or []):
        parser.error("Taichi's instruction set cannot be capped; leave it out of --sides")
    return options


def choose_sides(options: argparse.Namespace, results: Results) -> list[Side]:
    """Those that were asked for, less the peers that turn out to be missing."""
    names = options.sides or list(SIDES)
    if not options.sides and (options.isa or not importlib.util.find_spec("taichi")):
        names.remove("taichi")
    sides = []
    for side in (SIDES[name] for name in SIDES if name in names):
        if side.version:
            label = f"looking for {side.name}, which scripts/bench installs,"
            if not (version := run_apart(label, side.environment, side.version)):
                continue
            results.versions[side.name] = version
        sides.append(side)
    return sides


def measure_kernel(
    benchmark: Benchmark, sides: list[Side], options: argparse.Namespace, results: Results
) -> None:
    name, problem = benchmark.name, benchmark.pose(np.random.default_rng(1))
    sides = [side for side in sides if side.runs(benchmark, named=bool(options.sides))]
    (outcomes,) = hold_contests(
        [Contest(name, problem, sides, Pace(options.rounds, options.seconds))]
    )
    taken = {side: x if isinstance(x, Timing) else None for side, x in outcomes.items()}
    if not options.sides or COMPILE in options.sides:
        work = partial(overheads.time_compile, name, problem)
        taken[COMPILE] = run_apart(f"compiling {name}", overheads.COMPILING, work)
    # A side that has failed loses its earlier time too.
    row = results.timings.get(name, {}) | taken
    results.timings[name] = {side: timing for side, timing in row.items() if timing}
    results.sizes[name] = problem.count_bytes()
    times = (
        f"{side} {figure(t.seconds * 1e3)} {t.variant}".strip() for side, t in taken.items() if t
    )
    print(f"{name:16} {benchmark.kind.value:10}", *times, sep="  ", file=sys.stderr)


def measure_extra(name: str, sides: list[Side], results: Results) -> None:
    if name == "growth":
        results.growth = run_apart(name, overheads.COMPILING, overheads.time_growth) or {}
    elif name == "scalar":
        results.recompiles = run_apart(name, overheads.COMPILING, overheads.count_recompiles)
    else:
        for side in sides:
            results.first.pop(side.name, None)
            work = partial(overheads.time_first_result, side)
            if seconds := run_apart(f"a first result on {side.name}", side.environment, work):
                results.first[side.name] = seconds


def main() -> int:
    benchmarks = find_benchmarks()
    options = parse_options(benchmarks)
    if options.isa:
        os.environ.update(AVX2_AT_MOST)
    results = open_results(options)
    if not options.reprint:
        sides = choose_sides(options, results)
        for name in options.kernels:
            if name in EXTRAS:
                measure_extra(name, sides, results)
            else:
                measure_kernel(benchmarks[name], sides, options, results)
            if options.json:
                results.save(options.json)
    if options.chart:
        draw_chart(results, benchmarks, options.chart)
    print_tables(results, benchmarks)
    return 1 if Worker.failures else 0


if __name__ == "__main__":
    sys.exit(main())
