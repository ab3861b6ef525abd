"""The element types of Arrays, which are those that kernels take."""

from __future__ import annotations

import functools

from . import _formats, _native
from ._errors import ArgumentError, RefusalError
from ._steps import borrow, is_instance

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Self

    from ._routines import Record

# Each number's buffer format and size.
_NUMBERS = {
    "bool": ("?", 1),
    **{f"int{8 << n}": (code, 1 << n) for n, code in enumerate("bhiq")},
    **{f"uint{8 << n}": (code, 1 << n) for n, code in enumerate("BHIQ")},
    **{f"float{16 << n}": (code, 2 << n) for n, code in enumerate("efd")},
    "bfloat16": ("E", 2),
    "complex64": ("Zf", 8),
    "complex128": ("Zd", 16),
}
_PYTHON_TYPES = {bool: "bool", int: "int64", float: "float64", complex: "complex128"}


@functools.cache
def find_numpy() -> Any:
    """NumPy, or None if it is not installed."""
    try:
        import numpy
    except ImportError:
        return None
    return numpy


class Element(tuple[str, int]):
    """To the extension, a format and a size. Elements are equal if kernels take them alike."""

    key: Any
    """A number's name, or a record's dtype."""
    description: Record

    def __new__(cls, key: Any, text: str, size: int, description: Record) -> Self:
        self = super().__new__(cls, (text, size))
        self.key, self.description = key, description
        return self

    @property
    def size(self) -> int:
        return self[1]

    @property
    def is_record(self) -> bool:
        return not isinstance(self.key, str)

    @property
    def is_bfloat16(self) -> bool:
        return self[0] == "E"

    @functools.cached_property
    def dtype(self) -> Any:
        """NumPy's, or else the name."""
        numpy = find_numpy()
        return numpy.dtype(self.key) if numpy and not self.is_bfloat16 else self.key


_BY_NAME = {
    name: Element(name, code, size, _formats.of_code(code, size) or {})
    for name, (code, size) in _NUMBERS.items()
}


@functools.lru_cache(256)
def _of_dtype(dtype: Any) -> Element:
    if dtype.name in _BY_NAME and dtype.names is None:
        return _BY_NAME[dtype.name]
    if not dtype.names or dtype.hasobject or not dtype.itemsize:
        raise _refuse(dtype)
    dtype = dtype.newbyteorder("=")
    description = _formats.of_dtype(dtype) or {}
    # A buffer's format leaves padding out, and this tells any two layouts apart.
    return Element(dtype, ascii(dtype), dtype.itemsize, description)


def _refuse(dtype: object) -> ArgumentError:
    return ArgumentError(
        f"an Array cannot hold the dtype {dtype}; use {_formats.SUPPORTED}, or records of those"
    )


def of_type(dtype: Any) -> Element:
    """The element for whatever stands for a dtype. NumPy is needed only for its own spellings."""
    name = _PYTHON_TYPES.get(dtype) if type(dtype) is type else dtype
    if dtype is None or (isinstance(name, str) and name in _BY_NAME):
        return _BY_NAME[name or "float64"]
    if not (numpy := find_numpy()):
        raise _refuse(repr(dtype))
    try:
        dtype = numpy.dtype(dtype)
    except (TypeError, ValueError):
        raise _refuse(repr(dtype)) from None
    return _of_dtype(dtype)


def is_array(value: object) -> bool:
    """Whether it is an Array or lends its memory, and is not a number or a string that does."""
    if isinstance(value, _native.Array) or hasattr(type(value), "__dlpack__"):
        return True
    if not _native.has_buffer(value) or isinstance(value, bytes):
        return False
    scalars = ("numpy", "generic"), ("_ctypes", "_SimpleCData"), ("_ctypes", "CFuncPtr")
    return not any(is_instance(value, *scalar) for scalar in (*scalars, ("_ctypes", "_Pointer")))


def of_array(array: Any, path: str) -> tuple[Element, tuple[int, ...]]:
    """The element and the shape of an array. NumPy's may have its bytes in another order."""
    if isinstance(array, _native.Array):
        return array._element, array.shape
    if is_instance(array, "numpy", "ndarray"):
        return _of_dtype(array.dtype), array.shape
    try:
        text, size, shape = borrow(array, path)
        description = _formats.of_array(array, text, size, path)
    except RefusalError as refusal:
        raise ArgumentError(str(refusal)) from None
    if "fields" in description:
        import numpy

        return _of_dtype(numpy.asarray(array).dtype), shape
    return next(each for each in _BY_NAME.values() if each.description == description), shape
