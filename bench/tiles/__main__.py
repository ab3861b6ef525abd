"""Times the tile examples on the pool beside PyTorch and OpenBLAS, and prints a Markdown table."""

import argparse
import os
import pathlib
import subprocess
import sys
import tempfile
from statistics import geometric_mean, median

import numpy as np
import with_openblas
from problems import PROBLEMS

Times = dict[str, float]  # in seconds, by side

SIDES = {"kernelcast": "Kernelcast", "pytorch": "PyTorch", "openblas": "OpenBLAS"}
TOLERANCE = 1e-4  # as a share of the largest result

# glibc then keeps what is freed, so an operator that makes its own output takes no page faults,
# and asks for huge pages, as NumPy does.
ENVIRONMENT = {
    "KERNELCAST_UNIT": "jit",
    "GLIBC_TUNABLES": f"glibc.malloc.mmap_max=0:glibc.malloc.trim_threshold={2**40}"
    ":glibc.malloc.hugetlb=1",
}


def measure(name: str, pythons: dict[str, str], rounds: int) -> Times:
    """The sides take turns, each in a process of its own, and must agree on the result."""
    sides = [side for side in pythons if side != "openblas" or hasattr(with_openblas, name)]
    times: dict[str, list[float]] = {side: [] for side in sides}
    samples = []
    with tempfile.NamedTemporaryFile(suffix=".npz") as file:
        for side in sides * rounds:
            command = pythons[side], pathlib.Path(__file__).with_name("trial.py"), side, name
            subprocess.run([*command, file.name], env=os.environ | ENVIRONMENT, check=True)
            with np.load(file.name) as trial:
                times[side].extend(trial["times"])
                samples.append(trial["sample"])
            if not abs(samples[-1] - samples[0]).max() <= TOLERANCE * abs(samples[0]).max():
                raise SystemExit(f"{name}: {side} and {sides[0]} give different results")
    return {side: median(runs) for side, runs in times.items()}


def speed_over(peer: str, times: Times) -> float | None:
    return times[peer] / times["kernelcast"] if {peer, "kernelcast"} <= times.keys() else None


def format_row(title: str, times: Times) -> str:
    cells = [f"{times[side] * 1e3:.1f}" if side in times else "" for side in SIDES]
    speeds = [speed_over(peer, times) for peer in ("pytorch", "openblas")]
    return f"| {' | '.join([title, *cells, *(f'{s:.2f}' if s else '' for s in speeds)])} |"


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser("scripts/bench tiles", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(PROBLEMS)}")
    parser.add_argument("--sides", nargs="+", choices=SIDES, default=list(SIDES))
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--pytorch", default=sys.executable, help="a Python that has PyTorch")
    options = parser.parse_args()
    if unknown := [name for name in options.names if name not in PROBLEMS]:
        parser.error(f"there is no benchmark '{unknown[0]}'; choose from {', '.join(PROBLEMS)}")
    return options


def main() -> None:
    options = parse_options()
    pythons = {s: options.pytorch if s == "pytorch" else sys.executable for s in options.sides}
    print(f"| Milliseconds | {' | '.join(SIDES.values())} | Over PyTorch | Over OpenBLAS |")
    print("|---" + "|--:" * 5 + "|")
    speeds = []
    for name in options.names or PROBLEMS:
        times = measure(name, pythons, options.rounds)
        print(format_row(PROBLEMS[name].title, times), flush=True)
        if name != "matmul" and (speed := speed_over("pytorch", times)):
            speeds.append(speed)
    if speeds:
        print(f"\nOver PyTorch, the matrix product aside: {geometric_mean(speeds):.2f}", end=" ")
        print(f"as a geometric mean, and {min(speeds):.2f} at worst")


if __name__ == "__main__":
    main()
