"""Launches Kernelcast from C, by through_c.c, on the unit that KERNELCAST_UNIT names."""

import ctypes
import importlib.util
from ctypes import byref, c_char_p, c_double, c_int64, c_size_t, c_void_p
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
from posing import Problem, Shape
from trial import InvalidRunError, Launches
from with_python import handwritten_bytecode, kernelcast_launch, python_kernel


def find_built(name: str) -> Path:
    """A product of meson.build, from the very build that the Python package is in."""
    package = importlib.util.find_spec("kernelcast")
    file = package and Path(package.origin).parent / "../../../bench" / name
    if not file or not file.exists():
        raise InvalidRunError(
            f"there is no {name}: PYTHONPATH must name frontends/python in a build folder that has "
            "-Dbench=enabled and the target 'benchmarks' built, as scripts/bench arranges"
        )
    return file


def integers(values: Shape) -> Any:
    return (c_int64 * len(values))(*values)


def bind(library: ctypes.CDLL, kernel: c_void_p, values: list[Any]) -> None:
    # Bytecode takes a complex array as two real ones.
    parts = [part for x in values for part in ((x.real, x.imag) if np.iscomplexobj(x) else (x,))]
    for index, value in enumerate(parts):
        if isinstance(value, np.ndarray):
            layout = integers(value.shape), integers(value.strides)
            library.bench_bind_array(kernel, index, c_void_p(value.ctypes.data), *layout)
        else:
            library.bench_bind_scalar(kernel, index, c_double(value))


def prepare(name: str, problem: Problem, values: list[Any], fastmath: bool = True) -> Launches:
    if module := handwritten_bytecode(name, fastmath):
        problem = problem.fastest_first()
    else:
        module = python_kernel(name, fastmath).bytecode(*values)
    library = ctypes.CDLL(find_built("through_c.so"))
    library.bench_open.restype = c_void_p
    library.bench_time.restype = c_double
    library.bench_report.restype = c_int64
    kernel = c_void_p(library.bench_open(module, c_size_t(len(module)), name.encode()))
    bind(library, kernel, values)
    axes = len(problem.size)
    items = (integers(x or (0,) * axes) for x in (problem.size, problem.offset, problem.group))
    time = partial(library.bench_time, kernel, axes, *items, len(problem.passes) or 1)

    def run() -> SimpleNamespace:
        time(1)
        texts = {field: c_char_p() for field in ("unit", "reason", "schedule")}
        interpreted = library.bench_report(kernel, *map(byref, texts.values()))
        fields = {field: text.value.decode() for field, text in texts.items()}
        return SimpleNamespace(interpreted=interpreted, **fields)

    return {"": kernelcast_launch(run, time)}
