"""Times each kernel on each side, checks every result, and prints Markdown tables."""

import argparse
import sys

import numpy as np
from contest import Pace, Worker, hold_contest
from posing import find_benchmarks
from sides import SIDES


def main() -> int:
    benchmarks = find_benchmarks()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kernels", nargs="*", metavar="KERNEL", default=list(benchmarks))
    parser.add_argument("--sides", metavar="NAME,...", default=",".join(SIDES))
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--seconds", type=float, default=0.015)
    options = parser.parse_args()
    sides = [SIDES[name] for name in options.sides.split(",")]
    for name in options.kernels:
        problem = benchmarks[name].pose(np.random.default_rng(1))
        row = hold_contest(name, problem, sides, Pace(options.rounds, options.seconds))
        times = (f"{side} {t.seconds * 1e3:.3g} {t.variant}" for side, t in row.items())
        print(f"{name:16} {benchmarks[name].kind.value:10}", *times, sep="  ", flush=True)
    return 1 if Worker.failures else 0


if __name__ == "__main__":
    sys.exit(main())
