"""Lets an Array stand in for a NumPy array, by working on a copy on the host.

What is known to write has its copy written back. Every other copy is read-only, so that a write
which would be lost, as in `x.ravel()[0] = 1`, is an error.
"""

from __future__ import annotations

from . import _native, _transfers

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_ARITHMETIC = "add sub mul matmul truediv floordiv mod pow lshift rshift and or xor".split()
_OPERATORS = "lt le eq ne gt ge neg pos abs invert divmod rdivmod contains bool int float complex"
_READING_METHODS = """all any argmax argmin argpartition argsort astype byteswap choose clip
    compress conj conjugate cumprod cumsum diagonal dot flatten item max mean min nonzero prod ravel
    repeat round searchsorted squeeze std sum swapaxes take tofile trace var""".split()
_WRITING_METHODS = "partition", "put", "sort"

# NumPy's functions that write their first argument, with its name; and those that read no element.
_WRITING_FUNCTIONS = {
    "copyto": "dst",
    "fill_diagonal": "a",
    "place": "arr",
    "put": "a",
    "put_along_axis": "arr",
    "putmask": "a",
}
_DESCRIBING_FUNCTIONS = "shape", "ndim", "size", "result_type", "iscomplexobj", "isrealobj"


def read_only(array: Any) -> Any:
    host = _transfers.read_numpy(array)
    host.flags.writeable = False
    return host


def call_on_host(
    function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any], writes: Any = None
) -> Any:
    """Calls with a copy for each Array, and writes back `writes` and any `out`."""
    out = kwargs.get("out")
    targets = (writes, *out) if isinstance(out, tuple) else (writes, out)
    written = {
        id(array): (array, _transfers.read_numpy(array))
        for array in targets
        if isinstance(array, _native.Array)
    }

    def to_host(value: Any) -> Any:
        if isinstance(value, _native.Array):
            return written[id(value)][1] if id(value) in written else read_only(value)
        return type(value)(map(to_host, value)) if type(value) in (list, tuple) else value

    def from_host(value: Any) -> Any:
        return next((array for array, host in written.values() if host is value), value)

    result = function(*to_host(args), **{name: to_host(value) for name, value in kwargs.items()})
    for array, host in written.values():
        _transfers.copy(array, host)
    return tuple(map(from_host, result)) if type(result) is tuple else from_host(result)


def _borrow_method(name: str, writes: bool) -> Callable[..., Any]:
    def on_host(host: Any, /, *args: Any, **kwargs: Any) -> Any:
        return getattr(host, name)(*args, **kwargs)

    def method(self: Any, /, *args: Any, **kwargs: Any) -> Any:
        return call_on_host(on_host, (self, *args), kwargs, self if writes else None)

    method.__name__, method.__qualname__ = name, f"Array.{name}"
    method.__doc__ = f"NumPy's ndarray.{name}, computed on the host."
    return method


def _refuse_to_compare_addresses(function: Callable[..., Any], args: tuple[Any, ...]) -> None:
    """Their copies would never share memory."""
    owners = [id(a if a.base is None else a.base) for a in args if isinstance(a, _native.Array)]
    if function.__name__ in ("shares_memory", "may_share_memory") and len(set(owners)) < len(
        owners
    ):
        raise TypeError(f"{function.__name__} cannot see within an Array; compare `base` instead")


class NumpyFace:
    """NumPy's operators, methods and protocols. Their results are NumPy's arrays and scalars."""

    __slots__ = ()
    __hash__ = None  # type: ignore[assignment]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        if copy is False:
            raise ValueError("an Array's elements move, so NumPy can only have a copy of them")
        host = _transfers.read_numpy(self)
        return host if dtype is None else host.astype(dtype, copy=False)

    def __array_ufunc__(self, ufunc: Any, method: str, /, *args: Any, **kwargs: Any) -> Any:
        writes = args[0] if method == "at" else None
        return call_on_host(getattr(ufunc, method), args, kwargs, writes)

    def __array_function__(
        self, function: Any, types: object, args: tuple[Any, ...], kwargs: dict[str, Any]
    ) -> Any:
        # The wrapper would come here again for an Array in a container that is not searched.
        function = getattr(function, "__wrapped__", function)
        if function.__name__ in _DESCRIBING_FUNCTIONS:
            return function(*args, **kwargs)
        _refuse_to_compare_addresses(function, args)
        keyword = _WRITING_FUNCTIONS.get(function.__name__)
        writes = keyword and (args[0] if args else kwargs.get(keyword))
        return call_on_host(function, args, kwargs, writes)

    def __format__(self, specification: str) -> str:
        return format(read_only(self), specification) if specification else str(self)

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...

        def _operate(self, other: Any = ..., /) -> Any: ...

        __add__ = __sub__ = __mul__ = __matmul__ = __truediv__ = __floordiv__ = _operate
        __radd__ = __rsub__ = __rmul__ = __rmatmul__ = __rtruediv__ = __rfloordiv__ = _operate
        __mod__ = __pow__ = __lshift__ = __rshift__ = __and__ = __or__ = __xor__ = _operate
        __rmod__ = __rpow__ = __rlshift__ = __rrshift__ = __rand__ = __ror__ = __rxor__ = _operate
        __eq__ = __ne__ = __lt__ = __le__ = __gt__ = __ge__ = _operate
        __neg__ = __pos__ = __abs__ = __invert__ = __int__ = __float__ = __complex__ = _operate


def _add_methods() -> None:
    operators = *_OPERATORS.split(), *_ARITHMETIC, *(f"r{name}" for name in _ARITHMETIC)
    for name in *_READING_METHODS, *(f"__{name}__" for name in operators):
        setattr(NumpyFace, name, _borrow_method(name, writes=False))
    for name in *_WRITING_METHODS, *(f"__i{name}__" for name in _ARITHMETIC):
        setattr(NumpyFace, name, _borrow_method(name, writes=True))


_add_methods()
