"""Measures what comes before a warm launch: compiles, and a new process's first result.

The functions that compile must run in a child process, with COMPILING for its environment.
"""

import math
import os
import re
import statistics
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import with_python
from posing import KERNELS, Problem, f32
from results import Timing
from sides import Side
from trial import InvalidRunError, Trial, allocate, settle
from with_c import find_built
from with_peers import output_of

# Under `jit` a launch waits for its compile, so none is skipped or overtaken.
COMPILING = {"KERNELCAST_UNIT": "jit", "KERNELCAST_LOG": "1"}
REPEATS, FIRST_RESULT_PROCESSES, CHANGING_LAUNCHES = 3, 3, 1000
SIZES = 1, 2, 4, 8, 16
FIRST_IN_PYTHON = {"cpu": "kernelcast", "numba": "numba", "pocl": "pocl", "taichi": "taichi"}
FIRST_IN_C = "c", "c-vm", "opencl"

STAGE = """
    total = x[min(i + {n}, len(x) - 1)]
    for k in range(len(weights)):
        total += weights[k] * x[max(i - k - {n}, 0)]
    if total > value:
        value = math.sqrt(total * total + {n})
    else:
        value = value * 0.5 + total / {n}
    out[{n} - 1, i] = value
"""


def log_compiles(work: Callable[[], Any]) -> list[float]:
    """The seconds of each compile that the work causes, as KERNELCAST_LOG gives them."""
    error = sys.stderr.fileno()
    original = os.dup(error)
    with tempfile.TemporaryFile("w+") as log:
        os.dup2(log.fileno(), error)
        try:
            work()
            settle()
        finally:
            os.dup2(original, error)
            os.close(original)
        log.seek(0)
        times = re.findall(r"compiled .* in (\d+) us", log.read())
    if not times:
        raise InvalidRunError("KERNELCAST_LOG told of no compile")
    return [int(time) * 1e-6 for time in times]


def longest_compile(work: Callable[[], Any]) -> float:
    """The work makes a new kernel each time. The first pays for LLVM's start, and is left out."""
    times = [max(log_compiles(work)) for _ in range(1 + REPEATS)]
    return statistics.median(times[1:])


def time_compile(name: str, problem: Problem) -> Timing:
    values = allocate(problem)

    def work() -> None:
        launch = with_python.prepare(name, problem, values)[""]
        Trial("", launch, problem, values).run()

    return Timing(longest_compile(work))


def time_growth() -> dict[str, float]:
    """The compile times of kernels that repeat a stage with a loop, a branch and clamped loads."""
    import kernelcast as kc

    x, weights, out = np.ones(4096, f32), np.ones(100, f32), np.empty((max(SIZES), 4096), f32)

    def work(size: int) -> None:
        source = "def staged(x, weights, out):\n    i = kc.global_id(0)\n    value = x[i]"
        source += "".join(STAGE.format(n=n + 1) for n in range(size))
        exec(source, names := {"kc": kc, "math": math})
        kc.kernel(fastmath=True)(names["staged"]).execute(len(x), x, weights, out)

    return {str(size): longest_compile(partial(work, size)) for size in SIZES}


def count_recompiles() -> int:
    """The compiles that a loop's bound causes by being new at each launch."""
    kernel = with_python.python_kernel("monte_carlo", fastmath=True)
    seeds, hits = np.arange(1, 257, dtype=np.uint32), np.empty(256, np.int32)

    def work() -> None:
        for samples in range(1, CHANGING_LAUNCHES + 1):
            kernel.execute(len(seeds), seeds, hits, samples)

    return len(log_compiles(work))


def time_first_result(side: Side) -> float | None:
    if side.name not in (*FIRST_IN_C, *FIRST_IN_PYTHON):
        return None
    # An installed package has its bytecode, so one in a build folder must be able to cache it.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.environ["POCL_KERNEL_CACHE"] = "0"  # which would time PoCL's disk, and not its compiler
    if side.name in FIRST_IN_C:
        command = find_built("first_with_c"), KERNELS / "add/kernel.kca"
    else:
        command = (
            sys.executable,
            Path(__file__).parent / "first",
            f"with_{FIRST_IN_PYTHON[side.name]}",
        )
    return statistics.median(
        float(output_of(*command).split()[-1]) for _ in range(FIRST_RESULT_PROCESSES)
    )
