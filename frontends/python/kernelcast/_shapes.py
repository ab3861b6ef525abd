"""Reads shapes and orders of axes, and finds the strides of a reshaped view."""

from __future__ import annotations

import math
import operator

from ._errors import ArgumentError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Shape = tuple[int, ...]


def read(given: tuple[Any, ...], what: str = "a shape") -> Shape:
    """From the arguments of `f(2, 3)` or of `f((2, 3))`."""
    shown = given[0] if len(given) == 1 else given
    try:
        is_sequence = hasattr(shown, "__len__") and getattr(shown, "ndim", 1) > 0
        integers = tuple(map(operator.index, shown if is_sequence else given))
    except TypeError:
        raise ArgumentError(f"{what} must be an int or a tuple of ints, not {shown!r}") from None
    if any(abs(integer) >> 63 for integer in integers):
        raise ArgumentError(f"{what} must be within 2^63, and {shown!r} is not")
    return integers


def complete(shape: Shape, size: int) -> Shape:
    """The shape of `size` elements, with any -1 worked out."""
    known = math.prod(extent for extent in shape if extent != -1)
    fills = shape.count(-1) == 1 and known
    found = tuple(size // known if fills and extent == -1 else extent for extent in shape)
    if math.prod(found) != size or any(extent < 0 for extent in found):
        raise ArgumentError(f"an array of {size} elements cannot have the shape {shape}")
    return found


def read_axes(given: tuple[Any, ...], rank: int) -> Shape:
    """A permutation, which is the reverse if none is given."""
    if not given or given[0] is None:
        return tuple(reversed(range(rank)))
    axes = read(given, "an order of axes")
    order = tuple(axis + rank if axis < 0 else axis for axis in axes)
    if sorted(order) != list(range(rank)):
        raise ArgumentError(f"the axes {axes} do not name each of the array's {rank} once")
    return order


def dense_strides(shape: Shape, item_size: int) -> Shape:
    return tuple(item_size * math.prod(shape[axis + 1 :]) for axis in range(len(shape)))


def restride(shape: Shape, strides: Shape, new_shape: Shape, item_size: int) -> Shape | None:
    """The strides that give the same elements in C order with the new shape, if any do."""
    if 0 in shape:
        return dense_strides(new_shape, item_size)
    runs: list[tuple[int, int]] = []  # of evenly spaced elements, the innermost last
    for extent, stride in zip(shape, strides, strict=True):
        if extent > 1:
            joins = runs and runs[-1][1] == extent * stride
            runs.append((runs.pop()[0] * extent if joins else extent, stride))
    found, left, step = [], 1, item_size
    for extent in reversed(new_shape):
        if left == 1 and extent > 1:
            left, step = runs.pop()
        if left % extent:
            return None
        found.append(step)
        left, step = left // extent, step * extent
    return tuple(reversed(found))
