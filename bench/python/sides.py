"""How each side launches a benchmark. A side imports its library only when it is run."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from problems import Problem


@dataclass
class Launch:
    run: Callable[[], Any]
    is_warm: Callable[[Any], bool] = lambda result: True  # given what `run` returned
    # For a side with arrays of its own: these copy all the arguments there, and back.
    upload: Callable[[], None] = lambda: None
    download: Callable[[], None] = lambda: None


def execute(kernel: Any, problem: Problem, values: list[Any], warm_unit: str) -> Launch:
    import kernelcast as kc

    def is_warm(report: Any) -> bool:
        return str(report.unit) == warm_unit and (warm_unit == "vm" or report.interpreted == 0)

    if problem.offset:
        items = kc.Range(problem.size, offset=problem.offset)
    else:
        items = problem.size if len(problem.size) > 1 else problem.size[0]
    return Launch(partial(kernel.execute, items, *values), is_warm)


def with_kernelcast(
    name: str, problem: Problem, values: list[Any], fastmath: bool = True, warm_unit: str = "jit"
) -> Launch:
    import kernels_kernelcast

    import kernelcast as kc

    kernel = kc.kernel(fastmath=fastmath)(getattr(kernels_kernelcast, name))
    return execute(kernel, problem, values, warm_unit)


def with_bytecode(name: str, problem: Problem, values: list[Any]) -> Launch:
    import kernelcast as kc

    kernel = kc.load(Path(__file__).parents[1] / "kernels" / name / "kernel.kca")
    return execute(kernel, problem, values, "jit")


def with_numba(name: str, problem: Problem, values: list[Any]) -> Launch:
    import kernels_numba

    return Launch(partial(getattr(kernels_numba, name), *values))


def with_taichi(name: str, problem: Problem, values: list[Any]) -> Launch:
    import kernels_taichi
    import taichi as ti

    arguments, pairs = [], []
    for value in values:
        if isinstance(value, np.ndarray):
            element = getattr(ti, value.dtype.name)
            pairs.append((ti.field(element, value.shape), value))
            value = pairs[-1][0]
        arguments.append(value)

    def upload() -> None:
        for field, array in pairs:
            field.from_numpy(array)

    def download() -> None:
        for field, array in pairs:
            array[...] = field.to_numpy()

    # On the CPU a call returns when the kernel has ended.
    run = partial(getattr(kernels_taichi, name), *arguments)
    return Launch(run, upload=upload, download=download)


@dataclass
class Side:
    description: str
    prepare: Callable[[str, Problem, list[Any]], Launch]
    unit: str = "cpu"  # KERNELCAST_UNIT
    first_result: str | None = None  # the module of first/ that gives one


SIDES = {
    "cpu": Side(
        "Python on the pool, fast math, once it runs wholly native",
        with_kernelcast,
        first_result="with_kernelcast",
    ),
    "strict": Side(
        "the same without fast math, as is the default", partial(with_kernelcast, fastmath=False)
    ),
    "vm": Side(
        "the interpreter alone, fast math", partial(with_kernelcast, warm_unit="vm"), unit="vm"
    ),
    "bytecode": Side("the bytecode of bench/kernels, fast math, from Python", with_bytecode),
    "numba": Side("peer: parallel=True, fastmath=True", with_numba, first_result="with_numba"),
    "taichi": Side(
        "peer: CPU, fast math, fields already filled", with_taichi, first_result="with_taichi"
    ),
}
