"""Lists the units, and says when native code is missing."""

from __future__ import annotations

import warnings

from . import _native


class Unit(str):
    """The name of a unit, as `execute` takes it, with what is known of the unit."""

    __module__ = "kernelcast"

    name: str
    description: str
    """What it is or, if it is not available, why not."""
    available: bool
    gpu: bool
    """Whether it is a device other than this CPU, which "auto" therefore uses."""


def units() -> list[Unit]:
    """This machine's units: "vm", "jit", and each OpenCL device.

    Where there is no device, the last is an "opencl" that is not `available`. "auto", "cpu" and
    "check" are always there, and are not listed. This loads LLVM and OpenCL to find out.
    """
    found: list[Unit] = []
    while facts := _native.unit(len(found)):
        unit = Unit(facts[0])
        unit.name, description, unit.available, unit.gpu = facts
        unit.description = description.decode(errors="replace")
        found.append(unit)
    return found


_has_warned = False


def review(report: _native.Report) -> None:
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
        stacklevel=2,
    )
