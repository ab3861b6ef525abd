"""Recognises the functions and types that kernels know without their source."""

from __future__ import annotations

import functools
import itertools
import operator
import sys
from types import BuiltinFunctionType, FunctionType, MethodType

from . import _formats, _native
from ._errors import RefusalError
from ._routines import Routine
from ._steps import is_instance

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ._routines import Record

_PYTHON_TYPES: dict[type, Record] = {
    bool: {"type": "bool"},
    int: {"type": "i64"},
    float: {"type": "f64"},
    complex: {"type": "f64", "is_complex": True},
}
_OPERATORS: dict[object, str] = {
    operator.add: "ADD",
    operator.sub: "SUBTRACT",
    operator.mul: "MULTIPLY",
    operator.truediv: "DIVIDE",
    operator.and_: "BIT_AND",
    operator.or_: "BIT_OR",
    operator.xor: "BIT_XOR",
}
_MODULES = ("kernelcast", "kernelcast.tile", "builtins", "math", "cmath", "numpy")


@functools.cache
def _names_in(module: str) -> list[str]:
    names = itertools.takewhile(bool, map(_native.builtin, itertools.count()))
    parts = [str(name).partition(".") for name in names]
    return [name for home, _, name in parts if home == module]


@functools.cache
def _table_of(module: str) -> dict[int, tuple[object, str]]:
    """By id, since a user's object need not be hashable. Each entry keeps its object alive."""
    members = vars(sys.modules[module])
    home = module.rpartition(".")[2]
    known = [name for name in _names_in(home) if name in members]
    return {id(members[name]): (members[name], f"{home}.{name}") for name in known}


def _name_of(value: object) -> str | None:
    for module in _MODULES:
        if sys.modules.get(module) and (entry := _table_of(module).get(id(value))):
            return entry[1]
    return "builtins.range" if value is getattr(sys.modules.get("numba"), "prange", ()) else None


def _dtype_of(value: Any) -> Any:
    numpy = sys.modules.get("numpy")
    if numpy and isinstance(value, type) and issubclass(value, numpy.generic):
        try:
            return numpy.dtype(value)
        except TypeError:
            return None
    if numpy and is_instance(value, "numba.core.types", "Number"):
        return numpy.dtype(value.name)
    return value if is_instance(value, "numpy", "dtype") else None


def describe(value: Any) -> Record | None:
    """Describes a builtin or a type of number. Anything else gives None."""
    if type(value) is type and value in _PYTHON_TYPES:
        return {"kind": "type", "weak": True, **_PYTHON_TYPES[value]}
    if (dtype := _dtype_of(value)) is not None:
        element = _formats.of_dtype(dtype)
        if not element or "fields" in element:
            raise RefusalError(
                f"a kernel cannot use the dtype {dtype}", f"use {_formats.SUPPORTED}"
            )
        return {"kind": "type", **element}
    if name := _name_of(value):
        return {"kind": "builtin", "text": name}
    is_dtype = is_instance(value, "kernelcast.tile", "DType")
    return {"kind": "type", "type": value.value} if is_dtype else None


def _draws_random_numbers(value: Any) -> bool:
    """The functions of `random` and `numpy.random` are methods of a generator."""
    generator = value.__self__ if isinstance(value, MethodType | BuiltinFunctionType) else None
    return type(generator).__module__.split(".")[:2] in (["random"], ["numpy", "random"])


def check_known(value: Any, path: str) -> None:
    """Refuses a library's function that is not a builtin, and that has no source worth walking."""
    is_routine = isinstance(value, FunctionType | BuiltinFunctionType | type)
    module = str(getattr(value if is_routine else type(value), "__module__", "")).partition(".")[0]
    if _draws_random_numbers(value):
        advice = "use kc.random(seed, counter) or kc.randn, with a counter for each draw"
    elif module == "numpy" and callable(value):
        advice = "write a `for` loop over single numbers, or keep the result in a global"
    elif (module == "kernelcast" and callable(value)) or isinstance(value, functools.partial):
        advice = "call a plain Python function instead"
    elif is_routine and (module == "builtins" or isinstance(value, BuiltinFunctionType)):
        advice = "write it as a plain Python function, or call it outside and pass the result in"
    else:
        return
    raise RefusalError(f"a kernel cannot use '{path}'", advice)


def _one_statement(
    name: str, parameters: list[str], defaults: int, action: str, /, **fields: Any
) -> Record:
    routine = Routine(name, f"<{name}>", 1, parameters)
    result = routine.compute(action, None, operands=[*range(len(parameters))], **fields)
    routine.do("RETURN", None, operands=[result])
    return routine.finish(len(parameters), defaults)


def synthesise(value: Any) -> Record | None:
    """The routine of a callable whose meaning is plain, though it has no source to walk."""
    if isinstance(value, BuiltinFunctionType) and value in _OPERATORS:
        return _one_statement(value.__name__, ["a", "b"], 0, "OPERATE", operation=_OPERATORS[value])
    if not isinstance(value, type):
        return None
    # A subclass with a constructor of its own may do anything.
    if hasattr(value, "_fields") and str(value.__new__.__module__).startswith("namedtuple_"):
        names, defaults = list(value._fields), len(value.__new__.__defaults__ or ())
        return _one_statement(value.__name__, names, defaults, "TUPLE", names=names)
    return None
