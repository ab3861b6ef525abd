"""Converts between Python's numbers and the bytes of elements, where there is no NumPy."""

from __future__ import annotations

import math
import struct

from ._errors import ArgumentError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ._elements import Element


def round_to_bfloat16(bits: Any) -> Any:
    """To nearest even, from the bits of a float32 that is not NaN, or from an array of them."""
    return (bits + 0x7FFF + (bits >> 16 & 1)) >> 16


def _pack_float(code: str, number: float) -> bytes:
    if code == "E":
        (bits,) = struct.unpack("I", _pack_float("f", number))
        return struct.pack("H", bits >> 16 if math.isnan(number) else round_to_bfloat16(bits))
    try:
        return struct.pack(code, number)
    except OverflowError:
        return struct.pack(code, math.copysign(math.inf, number))


def _pack_number(element: Element, number: Any) -> bytes:
    code = element[0]
    if code[0] == "Z":
        return _pack_float(code[1], complex(number).real) + _pack_float(code[1], number.imag)
    if code in "Eefd":
        return _pack_float(code, float(number))
    try:
        return struct.pack(code, number if code == "?" else int(number))
    except struct.error:
        raise OverflowError(f"{number} is out of bounds for {element.key}") from None


def pack(value: Any, element: Element) -> tuple[bytes, tuple[int, ...]]:
    """The bytes and the shape of a number, or of nested sequences of them."""
    if isinstance(value, str) or not hasattr(value, "__len__"):
        return _pack_number(element, value), ()
    rows = [pack(row, element) for row in value]
    if len({shape for _, shape in rows}) > 1:
        raise ArgumentError("the rows of the value have different shapes")
    return b"".join(data for data, _ in rows), (len(rows), *(rows[0][1] if rows else ()))


def _nest(numbers: list[Any], shape: tuple[int, ...]) -> Any:
    if len(shape) < 2:
        return numbers if shape else numbers[0]
    length = math.prod(shape[1:])
    return [_nest(numbers[i * length : (i + 1) * length], shape[1:]) for i in range(shape[0])]


def unpack(data: bytes, element: Element, shape: tuple[int, ...]) -> Any:
    """Nested lists, or a number if the shape is empty."""
    code = element[0]
    if code == "E":
        words = (struct.pack("I", half << 16) for (half,) in struct.iter_unpack("H", data))
        code, data = "f", b"".join(words)
    if code[0] == "Z":
        return _nest([complex(*parts) for parts in struct.iter_unpack(2 * code[1], data)], shape)
    return _nest([number for (number,) in struct.iter_unpack(code, data)], shape)
