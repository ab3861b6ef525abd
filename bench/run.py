"""Times each kernel on each side, checks every result, and prints Markdown tables."""

import argparse
import importlib.util
import os
import re
import sys
from functools import partial
from pathlib import Path

import numpy as np
import overheads
from chart import draw_chart
from contest import Pace, Worker, hold_contest, run_apart
from posing import Benchmark, Kind, find_benchmarks
from results import Results
from sides import SIDES, Side
from tables import figure, print_tables
from targets import suite_of
from with_peers import AVX2_AT_MOST, instruction_set

COMPILE = "compile"
SIDE_HELP = {name: side.description for name, side in SIDES.items()} | {
    COMPILE: "the JIT's time for the kernel of cpu"
}
EXTRAS = {
    "first": "From source to a first result, in a new process",
    "growth": "Compile time against the size of a kernel",
    "scalar": "Compiles for a scalar that changes at each launch",
}


def name_sets(benchmarks: dict[str, Benchmark]) -> dict[str, list[str]]:
    sets = {"starting": [name for name, each in benchmarks.items() if each.starting]}
    sets["suite"] = [each.name for each in suite_of(benchmarks)]
    for kind in Kind:
        sets[kind.value] = [name for name, each in benchmarks.items() if each.kind is kind]
    return sets


def parse_options(benchmarks: dict[str, Benchmark]) -> argparse.Namespace:
    def listing(descriptions: dict[str, str]) -> str:
        return "".join(f"\n  {name:17}{text}" for name, text in descriptions.items())

    titles, sets = (
        {name: each.title for name, each in benchmarks.items()} | EXTRAS,
        name_sets(benchmarks),
    )
    parser = argparse.ArgumentParser(
        description=__doc__,
        epilog=f"sides:{listing(SIDE_HELP)}\n\nkernels:{listing(titles)}"
        f"\n\nsets: {', '.join(sets)}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("kernels", nargs="*", metavar="KERNEL", default=list(titles), help="or a set; default: all")
    add("--sides", metavar="NAME,...", type=lambda text: text.split(","), help="default: all")
    add("--rounds", type=int, default=5, help="of turns over the sides (%(default)s)")
    add("--seconds", type=float, default=0.015, help="of each turn (%(default)s)")
    add("--isa", choices=["avx2"], help="turn AVX-512 off on all sides, and leave out Taichi")
    add("--json", type=Path, metavar="FILE", help="add the results to those in it, and show all")
    add("--reprint", action="store_true", help="measure nothing, and show the results in --json")
    add("--chart", type=Path, metavar="FILE", help="draw the ratios there, as SVG")
    options = parser.parse_args()
    options.kernels = [name for word in options.kernels for name in sets.get(word, [word])]
    for kind, chosen, known in (
        ("kernel", options.kernels, titles),
        ("side", options.sides, SIDE_HELP),
    ):
        for name in chosen or []:
            if name not in known:
                parser.error(f"there is no {kind} '{name}'; --help lists them")
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    if options.reprint and not (options.json and options.json.exists()):
        parser.error("--reprint needs --json, with a file that an earlier run wrote")
    if options.isa and "taichi" in (options.sides or []):
        parser.error("Taichi's instruction set cannot be capped; leave it out of --sides")
    return options


def describe_machine() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    name = model[1] if model else os.uname().machine
    return f"{len(os.sched_getaffinity(0))} processors of {name}, {instruction_set()}"


def open_results(options: argparse.Namespace) -> Results:
    machine = describe_machine()
    results = (
        Results.load(options.json) if options.json and options.json.exists() else Results(machine)
    )
    if results.machine != machine and not options.reprint:
        sys.exit(f"{options.json} is from {results.machine}, not {machine}; name another file")
    return results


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
    taken = dict.fromkeys(side.name for side in sides)
    taken |= hold_contest(name, problem, sides, Pace(options.rounds, options.seconds))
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
