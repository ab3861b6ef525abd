"""What a benchmark is: inputs, a range, and the interval that each output element must fall in.

The folder kernels/NAME holds problem.py, whose `pose` makes these with NumPy alone, and one file
for each way to compute the result. A side runs the benchmarks that have its file.
"""

import copy
import enum
import importlib
import pickle
import threading
import zlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

Array = NDArray[np.generic]
Random = np.random.Generator
Shape = tuple[int, ...]
f32 = np.float32

KERNELS = Path(__file__).resolve().parent / "kernels"
UNWRITTEN = 0xA5  # every byte of an output before a run


class Kind(enum.Enum):
    """What bounds a good implementation, which decides the targets that a kernel counts towards."""

    COMPUTE = "compute"  # the processor's instructions
    STREAMING = "streaming"  # main memory: arrays far larger than the caches, each moved once
    OTHER = "other"  # the caches' bandwidth, or the latency of scattered accesses
    GROUPS = "groups"  # an example with groups and local memory, in bytecode
    ATOMIC = "atomic"  # one atomic for each item, in bytecode
    LAUNCH = "launch"  # too small for anything but the launch to matter


@dataclass
class Output:
    """An array that the kernel writes, each element with a value from `low` to `high`."""

    low: Array
    high: Array
    initial: Array | int | None = None  # what each run must find there, if the kernel reads it


Argument = Array | Output | np.float32 | float | int


@dataclass
class Pass:
    """What OpenCL C does for a pass of the bytecode: this kernel, with these integers last."""

    kernel: str
    integers: tuple[int, ...] = ()


@dataclass
class Problem:
    """A range, with the slowest axis first as in NumPy, and the kernel's arguments in order.

    C, ISPC and OpenCL C take the arguments, then `extents`, then the range's sizes. There an array
    is a pointer, an int has 32 bits and a float has 64.
    """

    size: Shape
    arguments: list[Argument]
    extents: Shape = ()
    offset: Shape | None = None
    group: Shape | None = None
    column_major: bool = False  # whether the range has its fastest axis first instead
    passes: tuple[Pass, ...] = ()

    def fastest_first(self) -> "Problem":
        """With the range as OpenCL C and the handwritten bytecode take it."""
        if self.column_major:
            return self
        axes = {name: getattr(self, name) for name in ("size", "offset", "group")}
        return replace(self, column_major=True, **{name: x[::-1] for name, x in axes.items() if x})

    def count_bytes(self) -> int:
        arrays = (x.low if isinstance(x, Output) else x for x in self.arguments)
        return sum(array.nbytes for array in arrays if isinstance(array, np.ndarray))


Pose = Callable[[Random], Problem]
Enlarge = Callable[[Pose], Pose]


@dataclass
class Benchmark:
    name: str
    title: str
    kind: Kind
    starting: bool  # whether it is one of the ten kernels that the project began with
    pose: Pose
    pose_large: Pose | None  # at a size that keeps a large GPU busy; without it, GPUs leave it out


def benchmark(
    title: str, kind: Kind, starting: bool = False, large: Enlarge | None = None
) -> Callable[[Pose], Benchmark]:
    def declare(pose: Pose) -> Benchmark:
        name = pose.__module__.split(".")[1]
        return Benchmark(name, title, kind, starting, pose, large and large(pose))

    return declare


def resized(**sizes: int | Shape) -> Enlarge:
    """Poses the problem with these in place of its defaults."""
    return lambda pose: partial(pose, **sizes)


def repeated(times: int) -> Enlarge:
    """For a problem whose rows are independent, this saves computing a larger reference. An array
    with a row for each step along the range's first axis is laid end to end so many times."""

    def enlarge(pose: Pose, random: Random) -> Problem:
        problem = pose(random)
        rows, *rest = problem.size

        def repeat(x: Argument) -> Argument:
            if isinstance(x, Output):
                low = repeat(x.low)
                return Output(low, low if x.high is x.low else repeat(x.high))
            return np.concatenate([x] * times) if np.ndim(x) and len(x) == rows else x

        arguments = list(map(repeat, problem.arguments))
        return replace(problem, size=(rows * times, *rest), arguments=arguments)

    return lambda pose: partial(enlarge, pose)


def find_benchmarks() -> dict[str, Benchmark]:
    """All of them, in the order of the tables."""
    names = sorted(file.parent.name for file in KERNELS.glob("*/problem.py"))
    found = [importlib.import_module(f"kernels.{name}.problem").pose for name in names]
    found.sort(key=lambda each: (not each.starting, list(Kind).index(each.kind)))
    return {each.name: each for each in found}


def cached(pose: Pose) -> Pose:
    """Keeps a problem whose reference is slow on disk, at its default size, until its source or
    this file changes."""
    source = Path(pose.__code__.co_filename)

    def load(random: Random, **sizes: int) -> Problem:
        if sizes:
            return pose(random, **sizes)
        version = zlib.crc32(source.read_bytes() + Path(__file__).read_bytes())
        file = source.parent / "__pycache__" / f"problem.{version:08x}.pickle"
        if not file.exists():
            file.parent.mkdir(exist_ok=True)
            draft = file.with_suffix(f".draft{threading.get_native_id()}")
            draft.write_bytes(pickle.dumps(pose(random)))
            draft.replace(file)
        # The copy lets NumPy allocate the arrays, as it would a user's.
        return copy.deepcopy(pickle.loads(file.read_bytes()))

    load.__module__ = pose.__module__
    return load


def typed(value: Any) -> Any:
    """A Python number as the peers in C take it."""
    return {int: np.int32, float: np.float64}.get(type(value), lambda same: same)(value)


def uniform(random: Random, shape: int | Shape, low: float = 0, high: float = 1) -> Array:
    values = random.random(shape, dtype=f32)
    values *= high - low
    values += low
    return values


def random_bytes(random: Random, shape: int | Shape, limit: int = 256) -> Array:
    return random.integers(limit, size=shape, dtype=np.uint8)


def shifted(array: Array) -> Callable[..., Array]:
    """Gives, for a step of -1, 0 or 1 along each axis, every element's neighbour, clamped."""
    padded = np.pad(array, 1, mode="edge")
    return lambda *steps: padded[
        tuple(slice(1 + step, 1 + step + n) for step, n in zip(steps, array.shape, strict=True))
    ]


def within(value: Array, error: Array | complex, dtype: DTypeLike = f32) -> Output:
    return Output(np.asarray(value - error, dtype), np.asarray(value + error, dtype))


def exactly(value: Array, initial: Array | int | None = None) -> Output:
    return Output(value, value, initial)


def pose_sum(random: Random, count: int) -> list[Argument]:
    """The values are 0 and 1, so that rounding cannot hide a lost addition."""
    values = random_bytes(random, count, 2).astype(f32)
    return [values, exactly(f32([np.count_nonzero(values)]), initial=0)]


def pose_histogram(random: Random, count: int) -> list[Argument]:
    values = random_bytes(random, count)
    return [values, exactly(np.bincount(values, minlength=256).astype(np.int32), initial=0)]


def pose_product(random: Random, side: int) -> list[Argument]:
    a, b = uniform(random, (2, side, side))
    product = a.astype(float) @ b
    return [a, b, within(product, 1e-5 * product)]
