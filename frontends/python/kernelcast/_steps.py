"""Records the steps of a plan: how a launch finds each object again, and what must hold of it.

An object's handle is the number of the step that finds it. This also describes the objects that
can be a kernel's inputs, which are numbers, arrays and C functions. native/plan.h lists the steps.
"""

from __future__ import annotations

import sys

from . import _formats, _native
from ._errors import RefusalError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ._errors import Listing
    from ._routines import Record

    Binding = tuple[str, str, int, object]

_DLPACK_HOST_DEVICES = (1, 3, 11)
_READERS = {"b": "bool", "i": "signed", "u": "unsigned", "f": "real"}


def is_instance(value: object, module: str, name: str) -> bool:
    """Never imports: if the module is not loaded, there are no such objects."""
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def _type_of_number(value: Any, path: str) -> Record | None:
    if is_instance(value, "numpy", "number") or is_instance(value, "numpy", "bool_"):
        if element := _formats.of_dtype(value.dtype):
            return element
        problem = f"{path} is a {value.dtype}, which kernels do not support"
        raise RefusalError(problem, f"convert it to {_formats.SUPPORTED}")
    if isinstance(value, bool):
        return {"type": "bool", "weak": True}
    if isinstance(value, int):
        if -(1 << 63) <= value < 1 << 64:
            return {"type": "i64" if value < 1 << 63 else "u64", "weak": True}
        raise RefusalError(
            f"{path} is an int that does not fit in 64 bits", "use a float, or a smaller int"
        )
    if isinstance(value, float | complex):
        return {"type": "f64", "weak": True, "is_complex": isinstance(value, complex)}
    return None


def describe_number(value: Any, path: str) -> Record | None:
    element = _type_of_number(value, path)
    if element is None:
        return None
    if element["type"].startswith("f"):
        return {"kind": "number", **element, "real": value.real, "imaginary": value.imag}
    return {"kind": "number", **element, "integer": int(value)}


def _choose_reader(number: Record) -> str:
    if number.get("is_complex"):
        return "complex"
    return (
        "large" if number.get("weak") and number["type"] == "u64" else _READERS[number["type"][0]]
    )


def _choose_lender(value: object) -> str | None:
    """The step that reads it as an array, if it is one."""
    if isinstance(value, _native.Array):
        return "resident"
    if _native.has_buffer(value):
        return "buffer"
    return "dlpack" if hasattr(type(value), "__dlpack__") else None


def is_on_host(array: Any) -> bool:
    """False for an array that another library keeps on a device."""
    device = None if _native.has_buffer(array) else getattr(array, "__dlpack_device__", None)
    return not device or device()[0] in _DLPACK_HOST_DEVICES


def borrow(array: Any, path: str) -> tuple[str, int, tuple[int, ...]]:
    """The format, item size and shape of an array that lends its memory."""
    try:
        if is_on_host(array):
            return _native.describe_array(array)
    except (BufferError, RuntimeError, TypeError, ValueError) as error:
        dtype = f" of dtype {array.dtype}" if hasattr(array, "dtype") else ""
        raise RefusalError(
            f"'{path}' is an array{dtype} that kernels cannot use: {error}",
            f"arrays have up to 6 dimensions, and hold {_formats.SUPPORTED}, or records of those",
        ) from None
    raise RefusalError(
        f"'{path}' is in a device's memory, and kernels take arrays on the CPU",
        f"copy it there first, as with {path}.cpu()",
    )


class Steps:
    """The steps so far, with the object that each found this time, and its path as written."""

    def __init__(self) -> None:
        self.objects: dict[int, Any] = {}
        self.paths: dict[int, str] = {}
        self.readings: dict[int, int] = {}  # the step that reads each number or array
        self._steps: list[tuple[str, int, int, object, object]] = []
        self._found: dict[tuple[str, int, object], int] = {}

    def add(
        self, action: str, source: int, operand: object = None, index: int = 0, extra: object = None
    ) -> int:
        self._steps.append((action, source, index, operand, extra))
        return len(self._steps) - 1

    def start(self, action: str, index: int, value: object, path: str) -> int:
        at = self.add(action, 0, index=index)
        self.objects[at], self.paths[at] = value, path
        return at

    def follow(self, action: str, source: int, key: Any, path: str, extra: Any = None) -> int:
        """Finds an attribute, an item or a global, and lets any exception through."""
        if (action, source, key) not in self._found:
            holder = self.objects[source]
            if action == "attribute":
                value = getattr(holder, key)
            else:
                value = extra[key] if action == "global" and key not in holder else holder[key]
            at = self.add(action, source, sys.intern(key) if type(key) is str else key, extra=extra)
            self._found[action, source, key] = at
            self.objects[at], self.paths[at] = value, path
        return self._found[action, source, key]

    def attribute(self, source: int, name: str) -> int:
        return self.follow("attribute", source, name, f"{self.paths[source]}.{name}")

    def check_type(self, at: int) -> None:
        self.add("type", at, type(self.objects[at]))

    def check_identity(self, at: int) -> None:
        self.add("same", at, self.objects[at])

    def check_value(self, at: int) -> None:
        self.check_type(at)
        self.add("equal", at, self.objects[at])

    def check_argument(self, at: int) -> None:
        """Refuses what was meant to be an array, but has no memory to lend."""
        value, path = self.objects[at], self.paths[at]
        if isinstance(value, list | set | range):
            raise RefusalError(
                f"'{path}' is a {type(value).__name__}, not an array",
                f"pass numpy.array({path}) or array.array('d', {path}), and read any results from "
                "that; a few numbers that the kernel only reads can be a tuple",
            )
        if not _choose_lender(value) and hasattr(type(value), "__array__"):
            raise RefusalError(
                f"'{path}' is a {type(value).__name__}, which does not lend its memory",
                f"pass numpy.asarray({path})",
            )

    def read(self, at: int) -> Record | None:
        """Describes and checks a number, an array or a C function. Anything else gives None."""
        value, path = self.objects[at], self.paths[at]
        if number := describe_number(value, f"'{path}'"):
            self.check_type(at)
            self.readings[at] = self.add(_choose_reader(number), at)
            return number
        if is_instance(value, "_ctypes", "CFuncPtr"):
            return self._read_host(at)
        if not (action := _choose_lender(value)):
            return None
        text, item_size, shape = borrow(value, path)
        if action == "resident":
            element = value._element.description
        else:
            element = _formats.of_array(value, text, item_size, path)
        self.check_type(at)
        self.readings[at] = self.add(action, at, text, len(shape), item_size)
        return {"kind": "array", "extent": shape, **element}

    def _read_host(self, at: int) -> Record:
        from . import _hosts

        description = _hosts.describe(self.objects[at], self.paths[at])
        self.check_identity(at)
        self.check_value(self.attribute(at, "argtypes"))
        self.check_identity(self.attribute(at, "restype"))
        self.check_identity(self.attribute(at, "errcheck"))
        return description

    def pin(self, at: int, dimension: int, extent: int) -> None:
        if dimension < 0:
            self.add("value", self.readings[at], self.objects[at])
        else:
            self.add("extent", self.readings[at], extent, dimension)

    def bind(self, at: int, name: str, imaginary: bool = False) -> Binding:
        """How an object that was read feeds the input of that name."""
        if at not in self.readings:
            from . import _hosts

            function = self.objects[at]
            kind = "callback" if _hosts.is_callback(function) else "host"
            return kind, name, at, _hosts.address_of(function)
        reading = self.readings[at]
        if self._steps[reading][0] in ("buffer", "dlpack", "resident"):
            return "input", name, reading, None
        return "imaginary" if imaginary else "number", name, reading, None

    def plan(
        self,
        program: _native.Program,
        bindings: list[Binding],
        count: int,
        keywords: tuple[str, ...],
        listing: Listing | None,
    ) -> _native.Plan:
        watcher: object = None
        if any(kind == "callback" for kind, *_ in bindings):
            from . import _hosts

            watcher = _hosts.watcher
        steps = tuple(self._steps)
        return _native.Plan(program, steps, tuple(bindings), count, keywords, listing, watcher)
