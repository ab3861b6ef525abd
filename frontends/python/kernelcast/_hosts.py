"""ctypes functions as host calls, and the exceptions of those that call back into Python."""

from __future__ import annotations

import ctypes
import os
import sys
import threading

from . import _formats, _native
from ._errors import RefusalError
from ._routines import to_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ._routines import Record

_NEEDS_GIL = 4  # ctypes' FUNCFLAG_PYTHONAPI


def _type_of(declared: Any, path: str) -> str:
    code = getattr(declared, "_type_", None)
    if isinstance(code, str):
        element = _formats.of_code("Q" if code == "P" else code, ctypes.sizeof(declared))
        if element and not element.get("is_complex"):
            return str(element["type"])
    raise RefusalError(
        f"the C function '{path}' uses {getattr(declared, '__name__', declared)}",
        "a host call takes and gives only numbers, such as c_int, c_double and c_void_p",
    )


def describe(function: Any, path: str) -> Record:
    if function.argtypes is None:
        raise RefusalError(
            f"the C function '{path}' has no argtypes",
            f"declare them, as in {path}.argtypes = [ctypes.c_double], and its restype too",
        )
    if function._flags_ & _NEEDS_GIL:
        raise RefusalError(
            f"the C function '{path}' needs the GIL, which a launch does not hold",
            "load its library with ctypes.CDLL, or wrap it in a ctypes.CFUNCTYPE callback",
        )
    if function.errcheck:
        raise RefusalError(
            f"the C function '{path}' has an errcheck, which a kernel cannot run",
            "call it through a pointer that has none, and check its result in the kernel",
        )
    if not function:
        raise RefusalError(f"the C function '{path}' is a null pointer")
    return {
        "kind": "host",
        "type": function.restype and _type_of(function.restype, path),
        "parameters": [_type_of(declared, path) for declared in function.argtypes],
        "identity": function,
    }


def address_of(function: Any) -> int:
    return ctypes.c_size_t.from_address(ctypes.addressof(function)).value


def is_callback(function: Any) -> bool:
    kept = function._objects if isinstance(function._objects, dict) else {}
    return any(type(value).__name__ == "CThunkObject" for value in kept.values())


def _explain(cause: BaseException | None) -> bytes:
    return to_text(f"{type(cause).__name__}: {cause}").encode()


class Watcher:
    """Ends a launch when its callback raises, which ctypes would only print, Ctrl-C included.

    ctypes reports such an exception to sys.unraisablehook, so this is that hook for as long as any
    launch with callbacks runs. Callbacks run on the thread that launched them.
    """

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._raised: dict[int, list[BaseException | None]] = {}  # by thread, innermost last
        self._previous = sys.unraisablehook
        os.register_at_fork(after_in_child=self._renew_lock)

    def _renew_lock(self) -> None:
        self._lock = threading.RLock()

    def begin(self) -> None:
        with self._lock:
            if not self._raised and sys.unraisablehook is not self:
                self._previous, sys.unraisablehook = sys.unraisablehook, self
            self._raised.setdefault(threading.get_ident(), []).append(None)

    def end(self) -> BaseException | None:
        with self._lock:
            launches = self._raised[threading.get_ident()]
            if len(launches) == 1:
                del self._raised[threading.get_ident()]
            if not self._raised and sys.unraisablehook is self:
                sys.unraisablehook = self._previous
            return launches.pop()

    def make_relays(self) -> Relays:
        return Relays()

    def __call__(self, event: sys.UnraisableHookArgs) -> None:
        launches = self._raised.get(threading.get_ident())
        if launches and "ctypes callback" in (event.err_msg or ""):
            launches[-1] = event.exc_value
            _native.fail(_explain(event.exc_value))
        else:
            self._previous(event)


watcher = Watcher()


class Relays:
    """Stands between one queued launch and its callbacks, which the library's threads call.

    It lets one call in at a time, as in a synchronous launch, and keeps the first exception.
    """

    def __init__(self) -> None:
        self.cause: BaseException | None = None
        self._lock = threading.Lock()
        self._kept: list[Any] = []

    def wrap(self, function: Any) -> int:
        """The address to call in place of the function's."""
        from ._queues import relaying

        def relay(*arguments: Any) -> Any:
            with self._lock:
                if self.cause is not None:
                    _native.fail(_explain(self.cause))
                    return 0
                relaying.depth = getattr(relaying, "depth", 0) + 1
                watcher.begin()
                try:
                    return function(*arguments)
                finally:
                    self.cause = watcher.end()
                    relaying.depth -= 1

        self._kept.append(ctypes.CFUNCTYPE(function.restype, *function.argtypes)(relay))
        return address_of(self._kept[-1])
