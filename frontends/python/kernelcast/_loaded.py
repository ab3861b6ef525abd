"""Kernels that come from bytecode, whose parameters already have types."""

from __future__ import annotations

import operator
import os

from . import _native
from ._errors import ArgumentError, RefusalError
from ._kernel import Kernel

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, SupportsIndex

    from ._steps import Binding, Steps

_MOST_BYTES = 64 << 20  # of a module


class LoadedKernel(Kernel):
    """A kernel of a .kcb or .kca module."""

    def __init__(self, program: _native.Program, name: str | None) -> None:
        self.__name__ = self.__qualname__ = name or program.first_name()

    def __reduce_ex__(self, protocol: SupportsIndex) -> tuple[Any, ...]:
        return load, (self.bytecode(), self.__name__)

    def _export(self, range: object, args: object, kwargs: object) -> _native.Program:
        program: _native.Program = self._function
        return program

    def _name_arguments(self, count: int, keywords: tuple[str, ...]) -> list[str]:
        parameters = [name for name, *_ in self._function.parameters()]
        positional = count - len(keywords)
        names = [*parameters[:positional], *keywords]
        if len(set(names)) != count or not set(names).issuperset(parameters):
            raise ArgumentError(
                f"kernel '{self.__name__}' takes the {len(parameters)} arguments "
                f"({', '.join(parameters)}) after its range, but was given {positional}"
                + (f" and the keywords ({', '.join(keywords)})" if keywords else "")
            )
        return names

    def _specialise(
        self, range: object, arguments: tuple[Any, ...], keywords: tuple[str, ...]
    ) -> _native.Plan:
        from ._steps import Steps

        names = self._name_arguments(len(arguments), keywords)
        is_local = {name: local for name, _, _, local in self._function.parameters()}
        steps = Steps()
        bindings = []
        for index, (name, value) in enumerate(zip(names, arguments, strict=True)):
            at = steps.start("argument", index, value, name)
            try:
                bindings.append(_bind(steps, at, name, is_local.get(name)))
            except RefusalError as refusal:
                raise ArgumentError(f"kernel '{self.__name__}': {refusal}") from None
        return steps.plan(self._function, bindings, len(arguments), keywords, None)


def _bind(steps: Steps, at: int, name: str, is_local: bool | None) -> Binding:
    """`is_local` is None for a name that is not a parameter's."""
    value = steps.objects[at]
    if is_local:
        return "local", name, at, _read_shape(steps, at)
    steps.check_argument(at)
    description = steps.read(at) or {"kind": "other"}
    kind = description["kind"]
    if is_local is None and kind != "host":
        raise RefusalError(f"it has no parameter '{name}'")
    if kind == "other" or description.get("is_complex") or "fields" in description:
        raise RefusalError(
            f"'{name}' cannot be this {type(value).__name__}",
            "bytecode takes real numbers and arrays of them, so pass each part or field by itself",
        )
    if kind == "array":
        return "array", name, steps.readings[at], description["type"]
    return steps.bind(at, name)


def _read_shape(steps: Steps, at: int) -> tuple[int, ...]:
    value = steps.objects[at]
    steps.check_value(at)
    try:
        return tuple(map(operator.index, value if isinstance(value, tuple) else (value,)))
    except TypeError:
        raise RefusalError(
            f"'{steps.paths[at]}' is a local array", "give its shape, as an int or a tuple"
        ) from None


def load(
    source: str | os.PathLike[str] | bytes | bytearray | memoryview, name: str | None = None
) -> Kernel:
    """A kernel from a .kcb or .kca file, or from the bytes of one.

    `name` chooses among several kernels. At a launch, a parameter that is a local array takes its
    shape, and host functions are ctypes functions given by keyword.
    """
    if isinstance(source, str | os.PathLike):
        with open(source, "rb") as file:
            program = _native.load(file.read(_MOST_BYTES + 1), os.fsencode(source), name)
    elif _native.has_buffer(source):
        program = _native.load(bytes(source), b"<bytes>", name)
    else:
        raise ArgumentError(f"load takes a path or bytes, not {type(source).__name__!r}")
    return LoadedKernel(program, name)
