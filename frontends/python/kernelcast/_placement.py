"""Says where the data in a structure is and what its precision is, and moves it."""

from __future__ import annotations

import functools

from . import _elements, _transfers
from ._arrays import Array
from ._context import Context
from ._errors import ArgumentError
from ._steps import is_instance, is_on_host
from ._structures import Structure
from ._units import INDEPENDENT, MIXED, UNKNOWN, Unit, memory_of, merge_units, resolve

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

# ---- Units ----


def _unit_of_leaf(leaf: object) -> Unit:
    if isinstance(leaf, Array | Context):
        return leaf.unit
    if _elements.is_array(leaf):
        return Unit("cpu") if is_on_host(leaf) else UNKNOWN
    return leaf if isinstance(leaf, Unit) else INDEPENDENT


def unit_of(x: object) -> Unit:
    """Where an array is, or all the arrays in tuples, lists, dicts and dataclasses.

    It is MIXED if they are in several places, INDEPENDENT if there are none, and UNKNOWN if one is
    on another library's device. The host's arrays are on "cpu". A Context counts as its unit.
    """
    return merge_units(*map(_unit_of_leaf, Structure(x).leaves()))


def _home_of(data: object) -> Unit:
    """As unit_of, but arrays that may go anywhere are on "auto"."""
    leaves = Structure(data).leaves()
    return merge_units(*(x.home if isinstance(x, Array) else _unit_of_leaf(x) for x in leaves))


def _move(units: str | None, memory: str, leaf: Any) -> Any:
    if not _elements.is_array(leaf) or str(_unit_of_leaf(leaf)) == memory:
        return leaf
    if isinstance(leaf, Array) and str(leaf.home) == memory:
        return leaf
    if is_instance(leaf, "numpy.ma", "MaskedArray"):
        raise ArgumentError("a masked array would lose its mask; adapt its `data` and its `mask`")
    element, shape = _elements.of_array(leaf, "array")
    if memory == "cpu" and _elements.find_numpy() and not element.is_bfloat16:
        return _transfers.read_numpy(leaf)
    moved = Array(shape, element.key, units)
    _transfers.copy(moved, leaf)
    return moved


def adapt(unit: str | Context | None, x: Any) -> Any:
    """`x` with each array in it on the unit: an Array, or NumPy's if it comes to the host.

    Tuples, lists, dicts and dataclasses are rebuilt around the arrays that move, and `x` itself
    does not change. Everything else, and whatever is there already, is shared and not copied.
    """
    units = unit._units if isinstance(unit, Context) else unit
    memory = memory_of(resolve(units))
    return Structure(x).replace(functools.partial(_move, units, memory))


def on_unit(unit: str | Context | None, function: Callable[..., Any], /) -> Callable[..., Any]:
    """Wraps a function, so that it gets its arguments on the unit, and its result comes back to
    where they were. An argument that had to move is a copy, so the function should only read it."""

    @functools.wraps(function)
    def wrapper(*args: Any, **kwargs: Any) -> Any:
        origin = _home_of((args, kwargs))
        if origin == MIXED:
            raise ArgumentError("the arguments are on several units; adapt them to one first")
        args, kwargs = adapt(unit, (args, kwargs))
        result = function(*args, **kwargs)
        return result if origin == INDEPENDENT else adapt(origin, result)

    return wrapper


# ---- Types ----


def _real_parts(dtype: Any) -> Iterator[Any]:
    for name in dtype.names or ():
        yield from _real_parts(dtype[name].base)
    if dtype.kind in "biufc":
        yield dtype.type(0).real.dtype


def _dtype_of(leaf: Any) -> Any:
    import numpy

    if isinstance(leaf, numpy.ndarray | numpy.generic):
        return leaf.dtype
    if isinstance(leaf, numpy.dtype) or (isinstance(leaf, type) and issubclass(leaf, numpy.number)):
        return numpy.dtype(leaf)
    if isinstance(leaf, Context) or _elements.is_array(leaf):
        element = leaf._element if isinstance(leaf, Context) else _elements.of_array(leaf, "x")[0]
        return numpy.dtype("float32" if element.is_bfloat16 else element.key)
    return None


def _real_types(data: object) -> Iterator[tuple[str, Any]]:
    """Each kind, with a dtype or with a Python number, which NumPy lets adapt to the others."""
    for leaf in Structure(data).leaves():
        if (dtype := _dtype_of(leaf)) is not None:
            yield from ((part.kind, part) for part in _real_parts(dtype))
        elif isinstance(leaf, float | complex):
            yield "f", 0.0
        elif isinstance(leaf, int):
            yield "i", False if isinstance(leaf, bool) else 0


def real_type_of(data: object, /) -> Any:
    """The dtype that NumPy would promote all the numbers in a structure to, with complex numbers
    and records counted by their parts. It is bool if there are none."""
    import numpy

    return numpy.result_type(bool, *(each for _, each in _real_types(data)))


def precision_of(data: object, /) -> Any:
    """As real_type_of, but of the floats alone. It is None if there are none."""
    import numpy

    floats = [each for kind, each in _real_types(data) if kind == "f"]
    return numpy.result_type(*floats) if floats else None


def context_of(data: object, /, seed: int | None = None) -> Context | None:
    """A new Context that makes arrays like the data's, or None if that has no one unit, or no
    precision. A Context gives itself."""
    if isinstance(data, Context):
        return data
    unit = _home_of(data)
    if unit in (MIXED, INDEPENDENT, UNKNOWN) or (precision := precision_of(data)) is None:
        return None
    return Context(unit, precision, seed)
