"""Times the suite on the best GPU beside CuPy, Numba-CUDA and handwritten OpenCL C, checks every
result, and prints Markdown tables. Arrays are resident, and each launch is waited for."""

import argparse
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from contest import PATIENCE, Contest, Failure, Pace, hold_contests, start_apart
from gpu_sides import CROSSINGS, DIRECTIONS, PLAIN_SIDES, SIDES, transfer_sides
from gpu_tables import cell, plain, print_tables
from options import Parser, open_results
from posing import Benchmark, Pose, Problem, find_benchmarks
from results import Results, Timing
from sides import Side

EXTRAS = {
    "transfers": "Copies to the device, on it and back, beside CuPy's",
    "plain": "Some launches on NumPy's arrays, under opencl, cpu and auto",
}
SEARCH = "starting up"  # in place of a kernel, among the errors
PLAIN_KERNELS = "add", "nbody", "mandelbrot", "triad"
PLAIN_WARM_UP = 0.5  # seconds a round: auto finds the device and builds for it in the background


class Entry(NamedTuple):
    """A contest whose problem is yet to be posed."""

    name: str
    pose: Pose
    sides: list[Side]
    pace: Pace


def parse_options(benchmarks: dict[str, Benchmark]) -> argparse.Namespace:
    # What the targets need most goes first, in case the run is cut short.
    titles = dict.fromkeys(["add", "copy", "transfers"])
    titles |= {name: each.kind.value for name, each in benchmarks.items()} | EXTRAS
    sides = {name: side.description for name, side in SIDES.items()}
    parser = Parser(__doc__, benchmarks, titles, sides)
    parser.set_defaults(rounds=3, seconds=0.008)
    parser.add_argument("--small", action="store_true", help="use the sizes meant for a CPU")
    return parser.parse()


def pose_all(poses: set[Pose]) -> dict[Pose, Problem]:
    """NumPy lets go of the interpreter's lock, and the threads end before any side is forked."""
    with ThreadPoolExecutor(len(poses)) as threads:
        problems = threads.map(lambda pose: pose(np.random.default_rng(1)), poses)
        return dict(zip(poses, problems, strict=True))


def plan(benchmarks: dict[str, Benchmark], options: argparse.Namespace) -> dict[str, Entry]:
    """The contests that were asked for, by the name of their results."""
    sides = [side for name, side in SIDES.items() if name in (options.sides or SIDES)]
    pace, entries = Pace(options.rounds, options.seconds, on_gpu=True), {}

    def sized(name: str) -> Pose:
        return benchmarks[name].pose if options.small else benchmarks[name].pose_large

    for name in options.kernels:
        if name == "transfers":
            for direction in DIRECTIONS:
                entries[direction] = Entry(direction, sized("copy"), transfer_sides(sides), pace)
        elif name == "plain":
            patient = replace(pace, warm_up=PLAIN_WARM_UP)
            for kernel in PLAIN_KERNELS:
                entries[plain(kernel)] = Entry(
                    kernel, benchmarks[kernel].pose, PLAIN_SIDES, patient
                )
        else:
            able = [side for side in sides if side.runs(benchmarks[name], named=True)]
            entries[name] = Entry(name, sized(name), able, pace)
    return entries


def prepare_contests(entries: dict[str, Entry], results: Results) -> list[Contest]:
    """Poses the problems, while other processes find out which peers are here."""
    peers = {side.name: side for each in entries.values() for side in each.sides if side.version}
    searches = {
        name: start_apart(f"looking for {name}", side.environment, side.version)
        for name, side in peers.items()
    }
    problems = pose_all({entry.pose for entry in entries.values()})
    results.errors[SEARCH] = {}
    for name, search in searches.items():
        if version := search.wait(PATIENCE):
            results.versions[name] = version
        else:
            results.errors[SEARCH][name] = search.failure.message
        search.close()

    def found(sides: list[Side]) -> list[Side]:
        return [side for side in sides if side.name not in results.errors[SEARCH]]

    return [Contest(x.name, problems[x.pose], found(x.sides), x.pace) for x in entries.values()]


def measure(entries: dict[str, Entry], results: Results, file: Path | None) -> None:
    start = time.monotonic()
    contests = prepare_contests(entries, results)
    print(f"{time.monotonic() - start:3.0f} s  posed; times are in µs", file=sys.stderr)
    for name, contest, outcomes in zip(entries, contests, hold_contests(contests), strict=True):
        results.timings[name] = {s: x for s, x in outcomes.items() if isinstance(x, Timing)}
        results.errors[name] = {s: x.message for s, x in outcomes.items() if isinstance(x, Failure)}
        # A byte that crosses the bus counts once, and one on the device as a read and a write.
        results.sizes[name] = contest.problem.count_bytes() // (2 if name in CROSSINGS else 1)
        cells = (f"{side} {cell(results, name, side)}" for side in outcomes)
        print(f"{time.monotonic() - start:3.0f} s  {name:16}", *cells, sep="  ", file=sys.stderr)
        if file:
            results.save(file)


def main() -> int:
    benchmarks = {name: each for name, each in find_benchmarks().items() if each.pose_large}
    options = parse_options(benchmarks)
    results = open_results(options)
    if not options.reprint:
        measure(plan(benchmarks, options), results, options.json)
    print_tables(results, benchmarks)
    return 1 if any(results.errors.values()) else 0


if __name__ == "__main__":
    sys.exit(main())
