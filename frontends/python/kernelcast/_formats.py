"""Reads the element types of arrays, from buffer formats and from NumPy's dtypes."""

from __future__ import annotations

import math
import re

from ._errors import RefusalError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ._routines import Record

SUPPORTED = "bool, 8 to 64-bit integers, float16, float32, float64, complex64 or complex128"

# Each code's kind, as NumPy spells kinds, and its native size. "E" is the extension's, for bf16.
_CODES = {
    **{code: ("i", size) for code, size in zip("bhilqn", (1, 2, 4, 8, 8, 8), strict=True)},
    **{code: ("u", size) for code, size in zip("BHILQN", (1, 2, 4, 8, 8, 8), strict=True)},
    **{code: ("f", size) for code, size in zip("efdg", (2, 4, 8, 16), strict=True)},
    **{
        code: ("c", size) for code, size in (("Zf", 8), ("Zd", 16), ("Zg", 32), ("F", 8), ("D", 16))
    },
    **{code: ("", size) for code, size in zip("xcspwOP", (1, 1, 1, 1, 4, 8, 8), strict=True)},
    "?": ("b", 1),
    "E": ("E", 2),
}
_BIG_ENDIAN = (">", "!")


def of_kind(kind: str, size: int) -> Record | None:
    """The type of a number, or None if kernels have no such type."""
    if kind in ("i", "u", "f") and size in (1, 2, 4, 8):
        return {"type": f"{kind}{8 * size}"}
    if kind == "c" and size in (8, 16):
        return {"type": f"f{4 * size}", "is_complex": True}
    return {"b": {"type": "bool"}, "E": {"type": "bf16"}}.get(kind)


def of_code(code: str, size: int) -> Record | None:
    kind, native_size = _CODES.get(code, ("", 0))
    return of_kind(kind, size) if size == native_size or code in ("l", "L") else None


def of_dtype(dtype: Any) -> Record | None:
    if dtype.names is None:
        return of_kind(dtype.kind, dtype.itemsize) if dtype.isnative else None
    fields = []
    for name in dtype.names:
        part, offset = dtype.fields[name][:2]
        fields.append(_field(name, offset, part.base.itemsize, part.shape, of_dtype(part.base)))
    return {"fields": fields}


def _field(name: str, offset: int, size: int, shape: tuple[int, ...], of: Record | None) -> Record:
    return {"name": name, "offset": offset, "size": size, "extent": shape, **(of or {})}


class _RecordFormat:
    """Parses the inside of `T{...}`. With `aligned`, fields lie as in C whatever their prefix."""

    def __init__(self, text: str, aligned: bool) -> None:
        self.rest, self.aligned, self.order = text, aligned, "@"

    def _take(self, pattern: str) -> tuple[str, ...]:
        found = re.match(pattern, self.rest)
        if not found:
            raise ValueError(self.rest)
        self.rest = self.rest[found.end() :]
        return found.groups("")

    def _element(self) -> tuple[Record | None, int, int, tuple[int, ...]]:
        """Its type, size, alignment and shape."""
        before, extents, after, count, code = self._take(
            r"([@=<>!^]?)(?:\(([\d,]+)\))?([@=<>!^]?)(\d*)(T\{|Z?.)"
        )
        self.order = after or before or self.order
        shape = tuple(int(extent) for extent in (*extents.split(","), count) if extent)
        if code == "T{":
            return *self.record(), shape
        size = 4 if code in ("l", "L") and self.order not in "@^" else _CODES[code][1]
        element = None if self.order in _BIG_ENDIAN and size > 1 else of_code(code, size)
        natural = size // 2 if _CODES[code][0] == "c" else size
        return element, size, natural if self.aligned or self.order == "@" else 1, shape

    def record(self) -> tuple[Record, int, int]:
        """Its fields, size and alignment."""
        fields, offset, largest = [], 0, 1
        while not self._take(r"(\})?")[0]:
            element, size, alignment, shape = self._element()
            offset += -offset % alignment
            if name := self._take(r"(?::([^:]*):)?")[0]:
                fields.append(_field(name, offset, size, shape, element))
            offset += size * math.prod(shape)
            largest = max(largest, alignment)
        return {"fields": fields}, offset + -offset % largest, largest


def _of_record_format(text: str, item_size: int) -> Record | None:
    # Before Python 3.12, ctypes left padding out of its formats.
    for aligned in (False, True):
        try:
            record, size, _ = _RecordFormat(text, aligned).record()
        except (KeyError, ValueError):
            return None
        if size == item_size:
            return record
    return None


def of_array(array: Any, text: str, item_size: int, path: str) -> Record:
    """The element of an array whose buffer has the format `text`."""
    dtype = getattr(array.obj if isinstance(array, memoryview) else array, "dtype", None)
    code = text.lstrip("@=<>!^")
    if code.startswith("T{"):
        # NumPy's formats lose the padding at the end of a record, and its dtypes do not.
        has_names = getattr(dtype, "names", None)
        element = of_dtype(dtype) if has_names else _of_record_format(code[2:], item_size)
    else:
        element = of_code(code, item_size)
    name = f"dtype {dtype}" if dtype is not None else f"format {text!r}"
    if element is None:
        raise RefusalError(
            f"'{path}' is an array of {name}, which kernels do not support",
            f"convert it to {SUPPORTED}",
        )
    if text.startswith(_BIG_ENDIAN) and item_size > 1 and "type" in element:
        raise RefusalError(
            f"'{path}' is an array of {name}, whose byte order is not this machine's",
            f"convert it, as with {path}.astype({path}.dtype.newbyteorder('='))",
        )
    return element
