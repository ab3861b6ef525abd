"""Reads and writes the elements of arrays, wherever they are. The library copies only bytes, so
values are cast here, on the host."""

from __future__ import annotations

import io
import math

from . import _elements, _native, _packing
from ._errors import ArgumentError
from ._steps import is_instance

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from ._elements import Element

# ---- Reading ----


def read_bytes(array: Any) -> bytes:
    """A BytesIO lends its bytes for writing, and then gives them up without a copy."""
    element, shape = _elements.of_array(array, "source")
    holder = io.BytesIO(bytes(math.prod(shape) * element.size))
    with holder.getbuffer() as data:
        _native.copy((data, shape, element.size), array)
    return holder.getvalue()


def read_numpy(array: Any) -> Any:
    """A new NumPy array. NumPy has no bfloat16, so that becomes float32."""
    import numpy

    element, shape = _elements.of_array(array, "source")
    host = numpy.empty(shape, "uint16" if element.is_bfloat16 else element.dtype)
    _native.copy(_as_bytes(host), array)
    if element.is_bfloat16:
        host = host.astype("uint32")
        host <<= 16
        return host.view("float32")
    return host


def read_lists(array: Any) -> Any:
    if _elements.find_numpy():
        return read_numpy(array).tolist()
    return _packing.unpack(read_bytes(array), *_elements.of_array(array, "source"))


# ---- Writing ----


def _as_bytes(host: Any) -> Any:
    """Not all of NumPy's records have a buffer format."""
    return host if host.dtype.names is None else host.view(f"V{host.itemsize}")


def _cast(value: Any, element: Element) -> Any:
    """A value that is not an Array, as something that the extension can copy from."""
    numpy = _elements.find_numpy()
    if not numpy:
        return (*_packing.pack(value, element), element.size)
    if not element.is_bfloat16:
        return _as_bytes(numpy.asarray(value, element.dtype))
    floats = numpy.asarray(value, "float32")
    bits = numpy.where(numpy.isnan(floats), numpy.float32("nan"), floats).view("uint32")
    return numpy.asarray(_packing.round_to_bfloat16(bits), "uint16")


def _prepare_source(value: Any, element: Element) -> Any:
    if _elements.is_array(value) and not is_instance(value, "numpy", "ndarray"):
        if _elements.of_array(value, "source")[0] == element:
            return value
        value = read_numpy(value) if _elements.find_numpy() else read_lists(value)
    return _cast(value, element)


def _has_gaps(dtype: Any) -> bool:
    parts = [dtype[name] for name in dtype.names or ()]
    return bool(parts) and (
        sum(part.itemsize for part in parts) < dtype.itemsize
        or any(_has_gaps(part.base) for part in parts)
    )


def prepare(to: Any, value: Any) -> Iterator[tuple[Any, Any]]:
    """The extension's copies that make up `to[...] = value`."""
    if not _elements.is_array(to):
        raise ArgumentError(f"the target of a copy must be an array, not {type(to).__name__!r}")
    element, _ = _elements.of_array(to, "to")
    source = _prepare_source(value, element)
    if not is_instance(to, "numpy", "ndarray"):
        yield to, source
    elif to.dtype != element.dtype:
        raise ArgumentError(f"the target's dtype, {to.dtype}, is not in this machine's byte order")
    elif to.flags.owndata or not _has_gaps(to.dtype):
        yield _as_bytes(to), source
    else:  # in a view of some fields, the gaps are the others
        import numpy

        records: Any = source if isinstance(source, _native.Array) else numpy.asarray(source)
        for name in to.dtype.names:
            yield from prepare(to[name], records.view(to.dtype)[name])


def copy(to: Any, source: Any, /) -> None:
    """Does `to[...] = source`, with NumPy's broadcasting and casting.

    Either may be an Array or the host's. Between arrays of one dtype, no third is made.
    """
    for pair in prepare(to, source):
        _native.copy(*pair)
