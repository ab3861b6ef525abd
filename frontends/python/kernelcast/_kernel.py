"""Kernels, the decorator that makes them, and ranges."""

from __future__ import annotations

import functools
from types import FunctionType, MethodType

from . import _native, _source
from ._errors import ArgumentError, OutsideKernelError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, NoReturn, SupportsIndex, overload

    from ._native import Axes
    from ._objects import Oracle


class Range(_native.Range):
    """Range(size, group=None, offset=None): the work-items of a launch.

    Each is an int, or a tuple with an int for each of up to three axes. `group` matters to kernels
    that use groups, and must then divide `size`. `offset` is the first id.
    """

    __module__ = "kernelcast"
    __slots__ = ()

    def _parts(self) -> tuple[Any, ...]:
        return self.size, self.group, self.offset

    def __repr__(self) -> str:
        return f"Range({self.size}, group={self.group}, offset={self.offset})"

    def __eq__(self, other: object) -> bool:
        return self._parts() == other._parts() if isinstance(other, Range) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._parts())

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self._parts()


class Kernel(_native.Launcher):
    """A function that runs once for each work-item of a range. `kernel` and `load` make them.

    Any number of threads may launch one at once.
    """

    __module__ = "kernelcast"

    __name__: str
    __qualname__: str

    def __init__(self, function: FunctionType, fastmath: bool, texts: _source.Texts) -> None:
        functools.update_wrapper(self, function, updated=())
        self._fastmath = fastmath
        self._texts = texts

    def __repr__(self) -> str:
        return f"<kernel {self.__qualname__}>"

    def __call__(self, *args: Any, **kwargs: Any) -> NoReturn:
        """Refuses: a kernel is launched with `execute`, or called from another kernel."""
        raise OutsideKernelError(
            f"the kernel '{self.__name__}' needs a range to run over; write "
            f"{self.__name__}.execute(range, ...), with a range such as len(out) or out.shape"
        )

    def __getitem__(self, configuration: object) -> NoReturn:
        """Refuses Numba's way to launch, and says what ours is."""
        raise ArgumentError(
            f"in place of {self.__name__}[blocks, threads](...), write "
            f"{self.__name__}.execute(kc.Range(blocks * threads, group=threads), ...)"
        )

    def bytecode(self, /, *args: Any, range: Axes | Range | None = None, **kwargs: Any) -> bytes:
        """The kernel for these arguments' types, as the bytes of a .kcb file.

        Numbers that it reads from globals and closures are compiled in. `range` is needed only if
        the size of an array comes from the range or its group.
        """
        return self._export(range, args, kwargs).binary()

    def opencl(self, /, *args: Any, range: Axes | Range | None = None, **kwargs: Any) -> str:
        """The kernel for these arguments' types, as OpenCL C. It needs no device."""
        return self._export(range, args, kwargs).opencl()

    def _export(
        self, range: Axes | Range | None, args: tuple[Any, ...], kwargs: dict[str, Any]
    ) -> _native.Program:
        receiver = (self.__self__,) if hasattr(self, "__self__") else ()
        oracle = self._ask((*receiver, *args, *kwargs.values()), tuple(kwargs), exporting=True)
        return oracle.compile(range, self._fastmath)

    def _specialise(
        self, range: Axes | Range, arguments: tuple[Any, ...], keywords: tuple[str, ...]
    ) -> _native.Plan:
        """Called by `execute` when no plan serves. The keywords name the last arguments."""
        oracle = self._ask(arguments, keywords, exporting=False)
        return oracle.plan(oracle.compile(range, self._fastmath))

    def _ask(
        self, arguments: tuple[Any, ...], keywords: tuple[str, ...], exporting: bool
    ) -> Oracle:
        # The compiler is imported on first use, to keep `import kernelcast` quick.
        from ._objects import Oracle

        return Oracle(self._function, arguments, keywords, self._texts, exporting)

    def __reduce_ex__(self, protocol: SupportsIndex) -> str | tuple[Any, ...]:
        from ._pickling import reduce

        return reduce(self, int(protocol))

    @functools.cached_property
    def _parcel(self) -> Callable[[], tuple[Any, ...]]:
        """What pickles of this kernel refer to, by this name."""
        from ._pickling import make_parcel

        return make_parcel(self)


def _is_transparent(wrapper: object) -> bool:
    """Whether it stands for its `__wrapped__` and leaves the meaning of that as it is."""
    home = type(wrapper).__module__.partition(".")[0]
    attributes = getattr(wrapper, "__dict__", ())
    return (
        "__wrapped__" in attributes
        and (home in ("kernelcast", "numba", "functools") or "py_func" in attributes)
        and not hasattr(wrapper, "__self__")
    )


def unwrap(candidate: Any) -> Any:
    """The function behind a kernel, one of Numba's decorators, or a cache."""
    while _is_transparent(candidate):
        candidate = candidate.__wrapped__
    return candidate


if TYPE_CHECKING:

    @overload
    def kernel(function: Callable[..., object], /, *, fastmath: bool = False) -> Kernel: ...
    @overload
    def kernel(*, fastmath: bool = False) -> Callable[[Callable[..., object]], Kernel]: ...


def kernel(function: Any = None, /, *, fastmath: bool = False) -> Any:
    """Makes a kernel of a function or method: `@kernel`, or `@kernel(fastmath=True)`.

    It is compiled when it is launched, once for each combination of argument types. `fastmath`
    lets float operations be fused and reordered, and allows quicker, less exact maths.
    """
    if function is None:
        return functools.partial(kernel, fastmath=fastmath)
    if isinstance(function, MethodType):
        return kernel(function.__func__, fastmath=fastmath).__get__(function.__self__)
    function = unwrap(function)
    if not isinstance(function, FunctionType):
        raise ArgumentError(
            f"kernelcast.kernel takes a Python function, not {type(function).__name__!r}; options "
            "go by keyword, as in @kernel(fastmath=True), and @staticmethod goes above @kernel"
        )
    return Kernel(function, bool(fastmath), _source.remember(function))
