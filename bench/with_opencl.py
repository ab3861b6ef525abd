"""Launches a benchmark's handwritten OpenCL C, with its buffers resident."""

import re
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np
from opencl_api import DEVICE_TYPE_CPU, MEM_COPY_HOST_PTR, MEM_USE_HOST_PTR, Device
from posing import KERNELS, Array, Pass, Problem, Shape, typed
from trial import Launch, Launches

Part = tuple[Shape, Shape | None, Shape]  # a size, a group and an offset
Ways = dict[str, list[Part]]  # to enqueue a range

open_device = cache(Device)


def read_source(name: str) -> str:
    return (KERNELS / name / "kernel.cl").read_text()


def span(array: Array) -> Array:
    """All the memory from an array's first element to its last."""
    last = np.dot(np.subtract(array.shape, 1), array.strides) // array.itemsize
    return np.lib.stride_tricks.as_strided(array, (last + 1,), (array.itemsize,))


def prepare(
    device: Device, source: str, ways: Ways, name: str, problem: Problem, values: list[Any]
) -> Launches:
    """The launches last until the next call for this device."""
    device.clear()
    program = device.build(source, "-cl-fast-relaxed-math")
    # A view with gaps is used in place, so that views of one array share their memory here too.
    arguments = [
        device.buffer(MEM_COPY_HOST_PTR if x.flags.forc else MEM_USE_HOST_PTR, span(x))
        if isinstance(x, np.ndarray)
        else x
        for x in values
    ]
    kernels = []
    for step in problem.passes or [Pass(name)]:
        offered = *arguments, *step.integers, *problem.extents, *problem.size
        kernels.append(device.kernel(program, step.kernel, list(map(typed, offered))))

    def run(commands: list[Callable[[], None]]) -> None:
        for enqueue in commands:
            enqueue()
        device.finish()

    return {
        way: Launch(
            partial(run, [device.enqueuer(kernel, *part) for kernel in kernels for part in parts]),
            upload=lambda i: device.transfer("Write", arguments[i], span(values[i])),
            download=lambda i: device.transfer("Read", arguments[i], span(values[i])),
        )
        for way, parts in ways.items()
    }


def divide_range(problem: Problem) -> Ways:
    """What whole groups leave of each row is enqueued by itself, since a test of the id in the
    kernel would stop PoCL from vectorising it."""
    length, *rest = problem.size
    offset = problem.offset or (0,) * len(problem.size)
    if problem.group:
        return {"": [(problem.size, problem.group, offset)]}

    def part(start: int, stop: int, width: int) -> list[Part]:
        size, group = (stop - start, *rest), (width, *(1 for _ in rest))
        return [(size, group, (offset[0] + start, *offset[1:]))] if stop > start else []

    ways = {}
    for width in 32, 256:
        whole = length - length % width
        ways[f"groups of {width}"] = part(0, whole, width) + part(whole, length, length - whole)
    if length % 256 == 0:
        ways["PoCL's groups"] = [(problem.size, None, offset)]
    return ways


def pocl(name: str, problem: Problem, values: list[Any]) -> Launches:
    ways = divide_range(problem.fastest_first())
    return prepare(open_device(DEVICE_TYPE_CPU), read_source(name), ways, name, problem, values)


def pocl_version() -> str:
    return re.search(r"PoCL (\S+)", open_device(DEVICE_TYPE_CPU).version())[1]
