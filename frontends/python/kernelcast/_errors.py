"""The exceptions, and how the library's failures are shown in the user's source."""

from __future__ import annotations

import builtins
import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    Frame = tuple[bytes, bytes, int, int, int]


class Error(Exception):
    """The base of every error of Kernelcast's. Attributes that do not apply are None."""

    __module__ = "kernelcast"

    kernel: str | None = None
    file: str | None = None
    line: int | None = None
    column: int | None = None
    """In characters, from 1."""
    item: tuple[int, int, int] | None = None
    """The global ids of the work-item that trapped."""
    pass_id: int | None = None
    index: int | None = None
    extent: int | None = None


class CompileError(Error):
    """A function cannot be a kernel, or bytecode is not valid."""

    __module__ = "kernelcast"

    problem: str = ""
    advice: str = ""
    """What to write instead."""


class ArgumentError(Error, TypeError, ValueError):
    """An argument, the range or an option is wrong. Nothing ran."""

    __module__ = "kernelcast"


class UnitError(Error):
    """No unit that was asked for could run the kernel."""

    __module__ = "kernelcast"


class DeviceLostError(UnitError):
    """A device failed while it had an Array's only copy. Writing all of the Array mends it."""

    __module__ = "kernelcast"


class CancelledError(Error):
    """The work was cancelled. Its outputs may be partly written."""

    __module__ = "kernelcast"


class WaitTimeoutError(Error, TimeoutError):
    """A wait ran out of time. The work goes on."""

    __module__ = "kernelcast"


class RaceError(Error):
    """The `check` unit found a fault. For a race, the other access is the earlier."""

    __module__ = "kernelcast"

    other_line: int | None = None
    other_item: tuple[int, int, int] | None = None


class DeadlockError(Error, RuntimeError):
    """A loop waits for memory that no running work-item can change."""

    __module__ = "kernelcast"


class OutsideKernelError(Error, TypeError, RuntimeError):
    """A kernel, or a function of kernel code, was called from plain Python."""

    __module__ = "kernelcast"


class KernelIndexError(Error, IndexError):
    """An index was outside its array."""

    __module__ = "kernelcast"


class KernelZeroDivisionError(Error, ZeroDivisionError):
    """An integer was divided by zero."""

    __module__ = "kernelcast"


class KernelAssertionError(Error, AssertionError):
    """An `assert` failed."""

    __module__ = "kernelcast"


class KernelMemoryError(MemoryError, Error):
    """An allocation failed. MemoryError must come first, or it refuses to make one."""


class UnknownUnitError(UnitError, ArgumentError):
    """There is no unit of that name."""


class RefusalError(Exception):
    """Something that kernels cannot use. Whoever catches it knows where it was met."""

    def __init__(self, problem: str, advice: str = "") -> None:
        super().__init__(f"{problem}; {advice}" if advice else problem)
        self.problem = problem
        self.advice = advice


class _DerivedError(Error):
    """The base of classes that are also some other exception, whose constructor is not run."""

    _base: type[BaseException]
    __str__ = BaseException.__str__

    def __reduce__(self) -> tuple[Any, ...]:
        return _make, (self._base, str(self)), vars(self)


_classes: dict[type[BaseException], type[Error]] = {
    IndexError: KernelIndexError,
    ZeroDivisionError: KernelZeroDivisionError,
    AssertionError: KernelAssertionError,
    MemoryError: KernelMemoryError,
}


def _make(base: type[BaseException], message: str) -> Error:
    """An Error that is also a `base`, unless that class allows no such thing."""
    try:
        made = base if issubclass(base, Error) else _classes.get(base)
        if made is None:
            members = {"__module__": "kernelcast", "_base": base}
            made = _classes[base] = type(f"Kernel{base.__name__}", (_DerivedError, base), members)
        error = made.__new__(made)
    except TypeError:
        error = Error()
    error.args = (message,)
    return error


class Listing:
    """The source that one specialisation was compiled from, and the exceptions that it names."""

    def __init__(self) -> None:
        self.functions: list[tuple[str, range, list[str]]] = []
        self.exceptions: dict[str, type[BaseException]] = {}

    def text(self, file: str, line: int) -> str:
        for name, numbers, lines in self.functions:
            if name == file and line in numbers:
                return lines[line - 1].rstrip()
        return ""


def _decode(text: bytes) -> str:
    return text.decode(errors="replace")


def _count_characters(text: str, column: int) -> int:
    """How many characters come before a column that counts bytes from 1."""
    return len(text.encode(errors="replace")[: column - 1].decode(errors="ignore"))


def _quote(text: str, column: int = 0, end_column: int = 0) -> list[str]:
    """The line without its indentation, and carets under the span if there is one."""
    shown = text.lstrip().replace("\t", " ")
    if not shown or not column:
        return [f"    {shown}"] if shown else []
    start = max(_count_characters(text, column), len(text) - len(shown))
    end = _count_characters(text, end_column) if end_column else len(text)
    margin = " " * (start - len(text) + len(shown))
    return [f"    {shown}", f"    {margin}{'^' * max(end - start, 1)}"]


def from_diagnostic(
    status: str, problem: bytes, advice: bytes, frames: tuple[Frame, ...], listing: Listing
) -> Error:
    """The exception for a failed compile."""
    if status != "module":
        message = "; ".join(_decode(part) for part in (problem, advice) if part)
        return _make(MemoryError if status == "memory" else ArgumentError, message)
    error = CompileError()
    error.problem, error.advice = _decode(problem), _decode(advice)
    lines = [error.problem]
    for depth, (name, function, line, column, end_column) in enumerate(frames):
        file = os.fsdecode(name)
        text = listing.text(file, line)
        error.kernel = _decode(function)
        if depth == 0:
            error.file, error.line = file, line
            error.column = _count_characters(text, column) + 1 if column else None
            lines = [f"{file}:{line}: {error.problem}", *_quote(text, column, end_column)]
        else:
            lines += [f"  called from {file}:{line}, in {error.kernel}", *_quote(text)]
    error.args = ("\n".join([*lines, error.advice]).rstrip(),)
    return error


_BY_STATUS: dict[str, type[BaseException]] = {
    "memory": MemoryError,
    "module": CompileError,
    "argument": ArgumentError,
    "unit": UnitError,
    "unit name": UnknownUnitError,
    "index": IndexError,
    "division": ZeroDivisionError,
    "assert": AssertionError,
    "depth": RecursionError,
    "deadlock": DeadlockError,
    "race": RaceError,
    "cancelled": CancelledError,
    "lost": DeviceLostError,
}
_WITHOUT_ITEM = ("memory", "module", "argument", "unit", "unit name", "cancelled", "lost")


def _choose_class(status: str, name: str | None, listing: Listing | None) -> type[BaseException]:
    if name is None:
        return _BY_STATUS.get(status, Error)
    named = listing.exceptions.get(name) if listing else None
    return named or getattr(builtins, name, Error)


recall: Callable[[bytes], BaseException | None] | None = None
"""Once there are streams, it gives the exception of queued work that failed with that message."""


def from_library(
    status: str,
    class_name: str | None,
    fields: dict[str, Any],
    listing: Listing | None,
    cause: BaseException | None,
) -> BaseException:
    """The exception for a kernel_error. `cause` is what a callback raised."""
    if cause is not None and not isinstance(cause, Exception):
        return cause
    if recall and fields["inheritable"] and (inherited := recall(fields["inheritable"])):
        return inherited
    file, line, other_line = os.fsdecode(fields["file"]), fields["line"], fields["other_line"]
    text = listing.text(file, line) if listing else _decode(fields["excerpt"])
    lines = [_decode(fields["message"]), *_quote(text)]
    if listing and other_line not in (0, line) and (other := listing.text(file, other_line)):
        lines += [f"  and line {other_line}", *_quote(other)]
    base = _choose_class(status, class_name, listing) if cause is None else type(cause)
    error = _make(base, "\n".join(lines))
    error.kernel = _decode(fields["kernel"]) or None
    error.file, error.line, error.column = file or None, line or None, fields["column"] or None
    if status not in _WITHOUT_ITEM:
        error.item, error.pass_id = fields["item"], fields["pass_id"]
    if status == "index":
        error.index, error.extent = fields["index"], fields["extent"]
    if isinstance(error, RaceError) and other_line:
        error.other_line, error.other_item = other_line, fields["other_item"]
    if cause is not None:
        error.__cause__ = cause
    return error
