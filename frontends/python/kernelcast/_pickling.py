"""Pickles kernels as their functions would be: by name, or under cloudpickle by value.

Only the pickler knows which of those it will do. So a kernel that has a name is reduced to its
parcel, a function that stands beside it under that name and gives the kernel's parts. By name it
leads to the kernel that is already there, and by value it brings the parts along, with the source.
"""

from __future__ import annotations

import sys
from contextlib import suppress
from types import FunctionType

from . import _source, _syntax
from ._errors import RefusalError
from ._kernel import Kernel, unwrap

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

DOTTED_NAMES_PROTOCOL = 4


def _look_up(function: FunctionType) -> object:
    found: object = sys.modules.get(function.__module__)
    for name in function.__qualname__.split("."):
        found = getattr(found, name, None)
    return found


def _mentions(holder: FunctionType | type) -> Iterator[object]:
    if isinstance(holder, type):
        yield from (*holder.__bases__, *vars(holder).values())
        return
    for code in _syntax.nested_codes(holder.__code__):
        yield from (holder.__globals__.get(name) for name in code.co_names)
    yield from (*(holder.__defaults__ or ()), *(holder.__kwdefaults__ or {}).values())
    for cell in holder.__closure__ or ():
        with suppress(ValueError):
            yield cell.cell_contents


def _may_travel(holder: FunctionType | type, kernel: Kernel) -> bool:
    return holder.__module__ in (kernel.__module__, "__main__")


def _gather_texts(kernel: Kernel, *roots: object) -> _source.Texts:
    """The source of the functions that a kernel reaches, and that may travel with it."""
    pending = [kernel, *roots]
    seen: set[FunctionType | type] = set()
    while pending:
        found = pending.pop()
        found = unwrap(found.__func__ if isinstance(found, staticmethod | classmethod) else found)
        holder = found if isinstance(found, FunctionType | type) else type(found)
        if not _may_travel(holder, kernel) or holder in seen:
            continue
        seen.add(holder)
        pending += _mentions(holder)
        if isinstance(holder, FunctionType):
            with suppress(RefusalError):
                _syntax.find(holder, kernel._texts)
    return kernel._texts


def make_parcel(kernel: Kernel) -> Callable[[], tuple[Any, ...]]:
    parts = kernel._function, kernel._fastmath, kernel._texts

    def parcel() -> tuple[Any, ...]:
        return parts

    parcel.__module__ = kernel._function.__module__
    parcel.__qualname__ = f"{kernel._function.__qualname__}._parcel"
    return parcel


def open_parcel(parcel: Callable[[], tuple[Any, ...]]) -> Kernel:
    function, fastmath, texts = parcel()
    found = _look_up(function)
    if isinstance(found, Kernel) and found._function is function:
        return found
    return Kernel(function, fastmath, texts)


def reduce(kernel: Kernel, protocol: int) -> str | tuple[Any, ...]:
    function = kernel._function
    named = _look_up(function)
    if hasattr(kernel, "__self__"):
        _gather_texts(kernel, function, kernel.__self__)
        is_named = isinstance(named, Kernel) and vars(named) is vars(kernel)
        plain = named if is_named else Kernel(function, kernel._fastmath, kernel._texts)
        # The object goes first, since its class may hold the kernel.
        return bind, (kernel.__self__, plain)
    texts = _gather_texts(kernel)
    if named is not kernel:
        return Kernel, (function, kernel._fastmath, texts)
    if protocol < DOTTED_NAMES_PROTOCOL:
        return str(function.__qualname__)
    return open_parcel, (kernel._parcel,)


def bind(receiver: object, kernel: Kernel) -> Kernel:
    return kernel.__get__(receiver)
