"""Lists, describes and merges units, and says when native code is missing."""

from __future__ import annotations

import warnings

from . import _native
from ._errors import UnitError, UnknownUnitError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_ON_HOST = "cpu", "vm", "jit", "check"


def _describe_absent(name: str, description: str, kind: str = "") -> dict[str, Any]:
    facts = {"name": name, "description": description, "kind": kind, "model": ""}
    return facts | {"available": False, "gpu": False, "total_memory": 0, "free_memory": 0}


def _look_up(name: str) -> dict[str, Any]:
    try:
        return _native.find_unit(name)
    except UnknownUnitError:
        raise
    except UnitError as error:
        return _describe_absent(name, str(error))


class Unit(str):
    """The name of a unit, as `execute` takes it, with what is known of the unit.

    It compares as its name does, but the best device also equals "opencl".
    """

    __module__ = "kernelcast"

    _known: dict[str, Any] | None = None

    def _fact(self, name: str) -> Any:
        self._known = self._known or _look_up(str(self))
        return self._known[name]

    @property
    def name(self) -> str:
        return str(self)

    @property
    def kind(self) -> str:
        """One of "cpu", "gpu" and "accelerator"."""
        return str(self._fact("kind"))

    @property
    def model(self) -> str:
        """The maker's name for the processor."""
        return str(self._fact("model"))

    @property
    def description(self) -> str:
        """What it is or, if it is not available, why not."""
        return str(self._fact("description"))

    @property
    def available(self) -> bool:
        return bool(self._fact("available"))

    @property
    def gpu(self) -> bool:
        """Whether it is a device other than this CPU, which "auto" may therefore use."""
        return bool(self._fact("gpu"))

    @property
    def total_memory(self) -> int:
        """In bytes."""
        return int(self._fact("total_memory"))

    @property
    def free_memory(self) -> int:
        """In bytes, now. A device tells only its total, so this is what Kernelcast leaves of it."""
        return int(_look_up(str(self))["free_memory"]) if self.available else 0

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, str):
            return NotImplemented
        first, second = sorted((str(self), str(other)))
        if first == "opencl" and second.startswith("opencl:"):
            first = _look_up(first)["name"]
        return first == second

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = str.__hash__

    def __reduce__(self) -> str | tuple[Any, ...]:
        return self.upper() if self in (MIXED, INDEPENDENT, UNKNOWN) else (Unit, (str(self),))


def _make_known(facts: dict[str, Any]) -> Unit:
    unit = Unit(facts["name"])
    unit._known = facts
    return unit


MIXED, INDEPENDENT, UNKNOWN = (
    _make_known(_describe_absent(name, description, kind=name))
    for name, description in (
        ("mixed", "the data is on several units"),
        ("independent", "the data has no arrays, and suits any unit"),
        ("unknown", "the data is on another library's device"),
    )
)


def units() -> list[Unit]:
    """This machine's units: "vm", "jit", and each OpenCL device.

    Where there is no device, the last is an "opencl" that is not `available`. "auto", "cpu" and
    "check" are always there, and are not listed. This loads LLVM and OpenCL to find out.
    """
    found: list[Unit] = []
    while facts := _native.unit(len(found)):
        found.append(_make_known(facts))
    return found


def resolve(units: str | None) -> str:
    """The first of them that is available. Describing the host is slow, and it is always there."""
    if isinstance(units, str) and units in ("auto", "cpu", "vm", "check"):
        return units
    return str(_native.find_unit(units)["name"])


def memory_of(name: str) -> str:
    """Where a unit keeps its arrays. The host's units all share "cpu"."""
    return "cpu" if name in _ON_HOST else name


def merge_units(*units: str) -> Unit:
    """The one unit that all of these are, or else MIXED.

    INDEPENDENT and "auto" give way to any other, and UNKNOWN to none. Different units of the host
    merge to "cpu".
    """
    names = {str(unit) for unit in units} - {INDEPENDENT}
    if UNKNOWN in names or MIXED in names:
        return UNKNOWN if UNKNOWN in names else MIXED
    if len(names) > 1:
        names = {memory_of(_look_up(n)["name"] if n == "opencl" else n) for n in names - {"auto"}}
    return MIXED if len(names) > 1 else Unit(names.pop()) if names else INDEPENDENT


_has_warned = False


def review(report: _native.Report, stacklevel: int = 2) -> None:
    """Warns, once, if this long launch was interpreted for want of LLVM."""
    global _has_warned
    _, missing, cause = report.reason.partition("no LLVM: ")
    if _has_warned or not missing:
        return
    _has_warned = True
    version = _native.llvm_version
    remedy = (
        f"install LLVM {version} (the package libllvm{version} on Debian and Ubuntu)"
        if version
        else "install LLVM's headers (the package llvm-19-dev on Debian and Ubuntu), and then "
        "build kernelcast again"
    )
    warnings.warn(
        f"kernels are running in the interpreter, which is several times slower than native code, "
        f"because LLVM is missing ({cause}); {remedy}",
        RuntimeWarning,
        stacklevel=stacklevel,
    )
