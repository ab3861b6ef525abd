"""Times each kernel on each side, checks every result, and prints Markdown tables."""

import argparse
import multiprocessing
import os
import pickle
import statistics
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
from measure import measure
from problems import BENCHMARKS
from sides import SIDES
from tables import FIRST_RESULT, Timings, print_tables

FIRST_RESULT_PROCESSES = 5
TITLES = {name: benchmark.title for name, benchmark in BENCHMARKS.items()} | {
    FIRST_RESULT: "Import, define and first result, in a new process"
}


def parse_options() -> argparse.Namespace:
    sides = "".join(f"\n  {name:15} {side.description}" for name, side in SIDES.items())
    kernels = "".join(f"\n  {name:15} {title}" for name, title in TITLES.items())
    parser = argparse.ArgumentParser(
        description=__doc__,
        epilog=f"sides:{sides}\n\nkernels:{kernels}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("kernels", nargs="*", metavar="KERNEL", default=list(TITLES))
    parser.add_argument("--sides", metavar="NAME,...", default=",".join(SIDES))
    parser.add_argument("--seconds", type=float, default=0.25, help="for each median (0.25)")
    options = parser.parse_args()
    options.sides = options.sides.split(",")
    for kind, chosen, known in ("kernel", options.kernels, TITLES), ("side", options.sides, SIDES):
        for name in chosen:
            if name not in known:
                parser.error(f"there is no {kind} '{name}'; --help lists them")
    return options


def time_first_result(module: str) -> float:
    command = [sys.executable, Path(__file__).parent / "first", module]
    return statistics.median(
        float(subprocess.check_output(command).split()[-1]) for _ in range(FIRST_RESULT_PROCESSES)
    )


def prepare_worker(unit: str) -> None:
    os.environ["KERNELCAST_UNIT"] = unit
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # Taichi greets there


def time_side(side: str, files: list[Path], budget: float, timings: Timings) -> bool:
    """Measures in a process of the side's own, which ends before the next side starts."""
    valid, context = True, multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, context, prepare_worker, (SIDES[side].unit,)) as worker:
        for file in files:
            result = worker.submit(measure, side, file, budget)
            if error := result.exception():
                print(f"{file.name} on {side}: {error}", file=sys.stderr)
                valid = False
            else:
                timings[file.name][side] = result.result()
    return valid


def main() -> int:
    options = parse_options()
    timings: Timings = {name: {} for name in options.kernels}
    valid = True
    with tempfile.TemporaryDirectory() as folder:
        # Taichi would otherwise ask its makers for news, and cache in the user's home.
        os.environ.update(TI_SKIP_VERSION_CHECK="ON", TI_OFFLINE_CACHE_FILE_PATH=folder)
        # An installed package has its bytecode, so one in a build folder must be able to cache it.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        files = [Path(folder, name) for name in timings if name in BENCHMARKS]
        for file in files:
            problem = BENCHMARKS[file.name].pose(np.random.default_rng(1))
            file.write_bytes(pickle.dumps(problem))
        for side in options.sides:
            valid &= time_side(side, files, options.seconds, timings)
            if FIRST_RESULT in timings and (module := SIDES[side].first_result):
                timings[FIRST_RESULT][side] = time_first_result(module)
    print_tables(timings, options.sides)
    return 0 if valid else 1


if __name__ == "__main__":
    sys.exit(main())
