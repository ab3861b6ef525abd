"""Arrays that live on a unit."""

from __future__ import annotations

import math

from . import _elements, _native, _shapes, _transfers
from ._errors import ArgumentError, Error
from ._numpy_face import NumpyFace, call_on_host, read_only
from ._units import Unit

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from typing import Any, Self

    from ._elements import Element

_MOST_SHOWN = 1000  # a repr fetches no more elements than this


def _show(values: object) -> str:
    return str(values).replace("\n", "\n" + " " * len("Array("))


class Array(NumpyFace, _native.Array):
    """Array(shape, dtype=float, unit=None): zeros that live on a unit, and move only when needed.

    It is a kernel's argument as a NumPy array is. Basic indexing gives views, and `x[...] = value`
    writes. `numpy.asarray(x)` is a copy; operators and NumPy's functions work on such a copy.
    """

    __module__ = "kernelcast"
    __slots__ = ("__weakref__",)

    def __new__(cls, shape: Any, dtype: Any = None, unit: str | None = None) -> Self:
        return super().__new__(cls, unit, _elements.of_type(dtype), _shapes.read((shape,)))

    # ---- What and where it is ----

    @property
    def dtype(self) -> Any:
        """NumPy's dtype, or a name where there is none, as for "bfloat16"."""
        return self._element.dtype

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def nbytes(self) -> int:
        return self.size * self.itemsize

    @property
    def home(self) -> Unit:
        """Where it was put: "cpu", "opencl:N", or "auto" for wherever launches are quickest."""
        return Unit(self._locate()[0])

    @property
    def unit(self) -> Unit:
        """Its home or, if that is "auto", where it is now."""
        home, place = self._locate()
        return Unit(place if home == "auto" else home)

    def __len__(self) -> int:
        if not self.ndim:
            raise TypeError("an Array of no dimensions has no length")
        return self.shape[0]

    def __str__(self) -> str:
        return str(read_only(self) if _elements.find_numpy() else self.tolist())

    def __repr__(self) -> str:
        try:
            values = _show(self) if 0 < self.size <= _MOST_SHOWN else f"shape={self.shape}"
        except Error as error:
            values = f"<{type(error).__name__}>, shape={self.shape}"
        return f"Array({values}, dtype={self.dtype}, unit={str(self.unit)!r})"

    # ---- Views ----

    def _part(self, element: Element, offset: int, shape: tuple[int, ...] = ()) -> Self:
        strides = self.strides + _shapes.dense_strides(shape, element.size)
        return self._recast(element, offset, self.shape + shape, strides)

    def _field(self, name: str) -> Self:
        if not self._element.is_record or name not in self.dtype.names:
            raise ArgumentError(f"an Array of {self.dtype} has no field {name!r}")
        dtype, offset = self.dtype.fields[name][:2]
        return self._part(_elements.of_type(dtype.base), offset, dtype.shape)

    def _complex_part(self, number: int) -> Self | None:
        if not self._element.description.get("is_complex"):
            return None
        element = _elements.of_type(f"float{4 * self.itemsize}")
        return self._part(element, number * element.size)

    @property
    def real(self) -> Self:
        part = self._complex_part(0)
        return self if part is None else part

    @real.setter
    def real(self, value: Any) -> None:
        self.real[...] = value

    @property
    def imag(self) -> Any:
        part = self._complex_part(1)
        return read_only(self).imag if part is None else part

    @imag.setter
    def imag(self, value: Any) -> None:
        self.imag[...] = value

    def transpose(self, *axes: Any) -> Self:
        """A view with its axes in that order, or else reversed."""
        order, shape, strides = _shapes.read_axes(axes, self.ndim), self.shape, self.strides
        return self._recast(
            self._element, 0, tuple(shape[a] for a in order), tuple(strides[a] for a in order)
        )

    @property
    def T(self) -> Self:
        return self.transpose()

    def reshape(self, *shape: Any, order: str = "C", copy: bool | None = None) -> Self:
        """A view with another shape, or a copy if no view can have it. `copy` insists on either."""
        extents = _shapes.complete(_shapes.read(shape), self.size)
        if order == "F":
            return self.T.reshape(extents[::-1], copy=copy).T
        if order != "C":
            raise ArgumentError(f"the order must be 'C' or 'F', not {order!r}")
        strides = _shapes.restride(self.shape, self.strides, extents, self.itemsize)
        if strides is not None and not copy:
            return self._recast(self._element, 0, extents, strides)
        if copy is False:
            raise ArgumentError(f"no view of this Array has the shape {extents}; allow a copy")
        return self.copy().reshape(extents)

    def view(self, dtype: Any = None) -> Self:
        """The same bytes as another dtype. If its size differs, so does the last extent."""
        element = self._element if dtype is None else _elements.of_type(dtype)
        if element.size == self.itemsize:
            return self._part(element, 0)
        shape, strides = self.shape, self.strides
        is_dense = shape and (strides[-1] == self.itemsize or shape[-1] == 1 or not self.size)
        if not is_dense or shape[-1] * self.itemsize % element.size:
            raise ArgumentError(
                f"to view {self.dtype} as {element.dtype}, the last axis must be contiguous and "
                f"hold a multiple of {element.size} bytes"
            )
        extent = shape[-1] * self.itemsize // element.size
        return self._recast(element, 0, (*shape[:-1], extent), (*strides[:-1], element.size))

    # ---- Reading and writing ----

    def _view_for(self, key: Any) -> Self | None:
        if isinstance(key, str):
            return self._field(key)
        return self._select(key if isinstance(key, tuple) else (key,))

    def __getitem__(self, key: Any) -> Any:
        view = self._view_for(key)
        if view is None:
            return call_on_host(lambda host, key: host[key], (self, key), {})
        items = key if isinstance(key, tuple) else (key,)
        if view.ndim or any(item is ... or isinstance(item, str) for item in items):
            return view
        return read_only(view)[()] if _elements.find_numpy() else view.tolist()

    def __setitem__(self, key: Any, value: Any) -> None:
        view = self._view_for(key)
        if view is None:
            call_on_host(lambda host, *item: host.__setitem__(*item), (self, key, value), {}, self)
        elif not view._is_same(value):  # as it is after `x[...] += 1`
            _transfers.copy(view, value)

    def _is_same(self, other: object) -> bool:
        return isinstance(other, Array) and self._identify() == other._identify()

    def _identify(self) -> tuple[Any, ...]:
        return self._address, self._element, self.shape, self.strides

    def __iter__(self) -> Iterator[Any]:
        if self.ndim == 1:
            values: Iterable[Any] = read_only(self) if _elements.find_numpy() else self.tolist()
            return iter(values)
        return map(self.__getitem__, range(len(self)))

    @property
    def flat(self) -> Any:
        return read_only(self).flat

    def fill(self, value: Any) -> None:
        self[...] = value

    def tolist(self) -> Any:
        return _transfers.read_lists(self)

    def tobytes(self) -> bytes:
        """The elements in C order."""
        return _transfers.read_bytes(self)

    # ---- Copies ----

    def copy(self) -> Self:
        """A dense copy with the same home."""
        made = type(self)(self.shape, self._element.key, self.home)
        _native.copy(made, self)
        return made

    def __copy__(self) -> Self:
        return self.copy()

    def __deepcopy__(self, memo: object) -> Self:
        return self.copy()

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickle, (self.shape, self._element.key, str(self.home), self.tobytes())


def _unpickle(shape: tuple[int, ...], dtype: Any, home: str, data: bytes) -> Array:
    """The data matters more than its place, so the host stands in for a device that is absent."""
    made = Array(shape, dtype, f"{home},cpu" if home.startswith("opencl") else home)
    _native.copy(made, (data, shape, made.itemsize))
    return made
