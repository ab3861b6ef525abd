"""Times each stage of compiling on kernels of several shapes, at one size and at ten times that.

It prints milliseconds of processor time, and in brackets the ratio, which is 10 for a linear stage.
"""

import argparse
import linecache
import time
from collections.abc import Callable
from functools import partial

import numpy as np
from growth_shapes import SHAPES, Shape

import kernelcast as kc

ROUNDS = 3
A, OUT = np.ones(1 << 16, np.float32), np.zeros(1 << 16, np.float32)

Stage = Callable[[], object]


def loading(shape: Shape, size: int) -> Stage:
    return partial(kc.load, shape.bytecode(size).encode())


def launching(unit: str, shape: Shape, size: int) -> Stage:
    return partial(kc.load(shape.bytecode(size).encode()).execute, 64, A, OUT, 1, unit=unit)


def translating(shape: Shape, size: int) -> Stage:
    return kc.load(shape.bytecode(size).encode()).opencl


def typing(shape: Shape, size: int) -> Stage | None:
    if not shape.python:
        return None
    source, name = shape.python(size), f"<kernel at {time.monotonic_ns()}>"
    linecache.cache[name] = len(source), None, source.splitlines(keepends=True), name
    names = {"kc": kc}
    exec(compile(source, name, "exec"), names)
    return partial(kc.kernel(names["k"]).bytecode, A, OUT, 1)


# Each makes a fresh kernel, and gives the call to time.
STAGES: dict[str, Callable[[Shape, int], Stage | None]] = {
    "Python": typing,
    "Load": loading,
    "vm": partial(launching, "vm"),
    "OpenCL": translating,
    "jit": partial(launching, "jit"),
}


def milliseconds(stage: Stage) -> float:
    start = time.process_time()
    stage()
    return 1000 * (time.process_time() - start)


def least_time(prepare: Callable[[], Stage | None]) -> float | None:
    stages = [prepare() for _ in range(ROUNDS)]
    return min((milliseconds(stage) for stage in stages if stage), default=None)


def cell(stage: str, shape: Shape) -> str:
    sizes = shape.size, 10 * shape.size
    small, large = (least_time(partial(STAGES[stage], shape, size)) for size in sizes)
    return f"{small:.2g} ({large / small:.0f})" if small and large else ""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="*", default=list(SHAPES), help=", ".join(SHAPES))
    parser.add_argument("--stages", nargs="+", default=list(STAGES), choices=STAGES)
    options = parser.parse_args()
    print(f"| Shape | Size | {' | '.join(options.stages)} |")
    print("|---" * (2 + len(options.stages)) + "|")
    for name in options.shapes:
        shape = SHAPES[name]
        cells = [cell(stage, shape) for stage in options.stages]
        print(f"| `{name}` | {shape.size} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
