"""Times a context's fills on the pool beside NumPy's generators, and prints a Markdown table."""

import time
import timeit
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

import kernelcast as kc

SIZES = 2**4, 2**10, 2**22
METHODS = {"rand": "random", "randn": "standard_normal", "randexp": "standard_exponential"}
SECONDS = 0.15  # for each figure, which is long enough for native code to take over


def best_time(fill: Callable[[], Any], size: int) -> float:
    calls = 1 + 2**12 // size
    best, end = float("inf"), time.perf_counter() + SECONDS
    while time.perf_counter() < end:
        best = min(best, timeit.timeit(fill, number=calls) / calls)
    return best


def row(ours: str, theirs: str, dtype: Any) -> str:
    cells = [f"`{ours}`, {dtype.name}"]
    for size in SIZES:
        out = np.ones(size, dtype)
        fills = [partial(getattr(kc.Context("cpu", dtype, 1), ours), out=out)]
        for bits in (np.random.Philox(1), np.random.PCG64(1)):
            fills.append(partial(getattr(np.random.Generator(bits), theirs), dtype=dtype, out=out))
        times = [best_time(fill, size) * 1e6 for fill in fills]
        cells.append(" / ".join(f"{t:,.{0 if t > 100 else 1}f}" for t in times))
    return f"| {' | '.join(cells)} |"


def main() -> None:
    print("Microseconds for Kernelcast / NumPy's Philox / NumPy's PCG64\n")
    print(f"| Fill | {' | '.join(f'{size:,}' for size in SIZES)} |")
    print("|---" * (1 + len(SIZES)) + "|")
    for dtype in (np.float32, np.float64):
        for ours, theirs in METHODS.items():
            print(row(ours, theirs, np.dtype(dtype)))


if __name__ == "__main__":
    main()
