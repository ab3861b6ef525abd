"""A unit, a precision and a random generator, as one."""

from __future__ import annotations

import operator
import os

from . import _elements, _native, _shapes
from ._arrays import Array
from ._errors import ArgumentError
from ._steps import is_instance
from ._units import Unit

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Self

    from ._elements import Element


def _read_word(value: Any, what: str) -> int:
    if not hasattr(value, "__index__") or operator.index(value) >> 64:
        raise ArgumentError(f"the {what} must be an int from 0 to 2^64 - 1, not {value!r}")
    return operator.index(value)


def _float_type(element: Element) -> str:
    name = str(element.description.get("type"))
    if "f" not in name or element.description.get("is_complex"):
        raise ArgumentError(f"random numbers are real floats, and cannot be {element.dtype}")
    return name


class Context:
    """Makes and fills arrays on a unit. With no seed, it takes one from the system's entropy.

    The generator is Philox4x32-10, and its uniform stream is the same on every unit. Threads may
    share a context. A copy or a pickle goes on by itself from the same place in the stream.
    """

    __module__ = "kernelcast"
    __slots__ = ("__weakref__", "_element", "_generator", "_units")

    def __init__(self, unit: str | None = None, dtype: Any = None, seed: int | None = None) -> None:
        seed = int.from_bytes(os.urandom(8)) if seed is None else _read_word(seed, "seed")
        self._element = _elements.of_type(dtype)
        self._generator = _native.Generator(unit, seed)
        self._units = str(self.unit if unit is None else unit)

    @property
    def unit(self) -> Unit:
        return Unit(self._generator.describe()[0])

    @property
    def dtype(self) -> Any:
        return self._element.dtype

    @property
    def seed(self) -> int:
        return self._generator.describe()[1]

    @property
    def counter(self) -> int:
        """The place in the stream: how many numbers have been drawn. It can be set."""
        return self._generator.describe()[2]

    @counter.setter
    def counter(self, counter: int) -> None:
        self._generator.seek(_read_word(counter, "counter"))

    def astype(self, dtype: Any) -> Self:
        """A context of another precision, which shares this one's generator."""
        other = object.__new__(type(self))
        other._element = _elements.of_type(dtype)
        other._generator, other._units = self._generator, self._units
        return other

    def __repr__(self) -> str:
        return f"Context({self._units!r}, dtype={self.dtype}, seed={self.seed})"

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._units, self._element.key, self.seed), (self.counter,)

    def __setstate__(self, state: tuple[int]) -> None:
        (self.counter,) = state

    # ---- Arrays. A shape is an int, a tuple, or several ints. ----

    def zeros(self, shape: Any, *extents: int, dtype: Any = None) -> Array:
        dtype = self._element.key if dtype is None else dtype
        return Array(_shapes.read((shape, *extents)), dtype, self._units)

    def empty(self, shape: Any, *extents: int, dtype: Any = None) -> Array:
        """An array that is to be written before it is read."""
        return self.zeros(shape, *extents, dtype=dtype)

    def rand(self, shape: Any = None, *extents: int, dtype: Any = None, out: Any = None) -> Any:
        """Uniform numbers, from 0 up to but not including 1.

        With a shape it gives a new Array; with `out` it fills that; with neither it gives a number.
        """
        return self._draw("uniform", (shape, *extents), dtype, out)

    def randn(self, shape: Any = None, *extents: int, dtype: Any = None, out: Any = None) -> Any:
        """As `rand`, but normal, with mean 0 and deviation 1."""
        return self._draw("normal", (shape, *extents), dtype, out)

    def randexp(self, shape: Any = None, *extents: int, dtype: Any = None, out: Any = None) -> Any:
        """As `rand`, but exponential, with mean 1."""
        return self._draw("exponential", (shape, *extents), dtype, out)

    def _draw(self, distribution: str, shape: tuple[Any, ...], dtype: Any, out: Any) -> Any:
        shape = () if len(shape) == 1 and shape[0] is None else shape
        if out is None:
            array = self.zeros(_shapes.read(shape), dtype=dtype)
            self._generator.fill(array, _float_type(array._element), distribution)
            return array if shape else array[()]
        if shape or dtype is not None or not _elements.is_array(out):
            raise ArgumentError("`out` must be an array, which gives the shape and the dtype")
        if is_instance(out, "numpy", "ndarray") and not out.dtype.isnative:
            raise ArgumentError(f"the dtype of `out`, {out.dtype}, has another byte order")
        self._generator.fill(out, _float_type(_elements.of_array(out, "out")[0]), distribution)
        return out
