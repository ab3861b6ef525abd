"""Launches the peers on a GPU. Each has its arrays resident, fast math, and a variant for each
shape of block, and waits for every launch to end, as Kernelcast does."""

import math
import re
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import with_opencl
from opencl_api import DEVICE_TYPE_CPU, DEVICE_TYPE_GPU, Device
from posing import KERNELS, Array, Problem, Shape, typed
from resident import Resident
from trial import Launches
from with_peers import package_version
from with_python import find_function

# By the number of axes, with the fastest first.
BLOCKS = {
    1: [(32,), (64,), (128,), (256,), (512,)],
    2: [(256, 1), (128, 4), (64, 4), (32, 4), (32, 8), (16, 16), (8, 32)],
    3: [(128, 2, 1), (64, 4, 1), (32, 4, 2), (32, 4, 4)],
}
SIGNATURE = re.compile(r"kernel void \w+\(([^)]*)\) \{")

NUMBA_CUDA = {"NUMBA_CUDA_LOW_OCCUPANCY_WARNINGS": "0"}


def list_grids(problem: Problem) -> dict[str, tuple[Shape, Shape]]:
    """For each shape of block, the grid that covers the range, and that block."""
    size = problem.fastest_first().size
    return {
        "x".join(map(str, block)): (tuple(map(math.ceil, np.divide(size, block))), block)
        for block in BLOCKS[len(size)]
    }


def offset_of(problem: Problem) -> Shape:
    return problem.fastest_first().offset or (0,) * len(problem.size)


def guarded_source(name: str, problem: Problem) -> str:
    """The OpenCL C, where the items that only fill the last blocks return at once."""
    ends = np.add(offset_of(problem), problem.fastest_first().size)
    outside = " || ".join(f"get_global_id({axis}) >= {end}" for axis, end in enumerate(ends))
    return SIGNATURE.sub(rf"\g<0> if ({outside}) return;", with_opencl.read_source(name))


def cuda_source(name: str, problem: Problem) -> str:
    offsets = ", ".join(map(str, (*offset_of(problem), 0, 0)[:3]))
    prelude = (KERNELS.parent / "prelude.cuh").read_text()
    # No macro can remove this word, since CUDA's __global__ expands to it.
    source = re.sub(r"\bglobal ", "", guarded_source(name, problem))
    return f"#define OFFSETS {offsets}\n{prelude}{source}"


def best_device() -> Device:
    return with_opencl.open_device(DEVICE_TYPE_GPU, DEVICE_TYPE_CPU)


def opencl(name: str, problem: Problem, values: list[Any]) -> Launches:
    ways = {
        way: [(tuple(np.multiply(grid, block)), block, offset_of(problem))]
        for way, (grid, block) in list_grids(problem).items()
    }
    source = guarded_source(name, problem)
    return with_opencl.prepare(best_device(), source, ways, name, problem, values)


def opencl_version() -> str:
    return f"{best_device().version()} on {best_device().name()}"


def then(launch: Callable[[], Any], wait: Callable[[], Any]) -> Callable[[], None]:
    def run() -> None:
        launch()
        wait()

    return run


def reside_in_cupy(values: list[Any]) -> Resident:
    import cupy as cp

    def copy(to: Any, source: Any) -> None:
        if isinstance(to, np.ndarray):
            source.get(out=to)
        elif isinstance(source, np.ndarray):
            to.set(source)
        else:
            to.data.copy_from_device(source.data, source.nbytes)
        cp.cuda.runtime.deviceSynchronize()

    def adapt(array: Array) -> Any:
        there = cp.empty(array.shape, array.dtype)
        copy(there, array)
        return there

    cp.get_default_memory_pool().free_all_blocks()  # of the problem before
    return Resident(values, adapt, copy)


def cupy(name: str, problem: Problem, values: list[Any]) -> Launches:
    import cupy as cp

    source, resident = cuda_source(name, problem), reside_in_cupy(values)
    kernel = cp.RawKernel(source, name, options=("--use_fast_math",))
    offered = *resident.arguments, *problem.extents, *problem.size
    arguments = tuple(map(typed, offered[: SIGNATURE.search(source)[1].count(",") + 1]))
    wait = cp.cuda.Stream.null.synchronize
    return {
        way: resident.launch(then(partial(kernel, grid, block, arguments), wait))
        for way, (grid, block) in list_grids(problem).items()
    }


def cupy_version() -> str:
    import cupy as cp

    cp.cuda.runtime.deviceSynchronize()  # which fails without a device
    return cp.__version__


def numba_cuda(name: str, problem: Problem, values: list[Any]) -> Launches:
    from numba_cuda_options import cuda

    def copy(to: Any, source: Any) -> None:
        if isinstance(to, np.ndarray):
            source.copy_to_host(to)
        else:
            to.copy_to_device(source)

    resident = Resident(values, cuda.to_device, copy)
    kernel = find_function(name, "with_numba_cuda")
    arguments = tuple(map(typed, resident.arguments))
    wait = cuda.default_stream().synchronize
    return {
        way: resident.launch(then(partial(kernel[grid, block], *arguments), wait))
        for way, (grid, block) in list_grids(problem).items()
    }


def numba_cuda_version() -> str:
    from numba_cuda_options import cuda

    cuda.synchronize()  # which fails without a device
    return package_version("numba-cuda")
