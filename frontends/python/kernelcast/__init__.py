"""Data-parallel kernels from ordinary Python functions.

    import kernelcast as kc

    @kc.kernel
    def add(a, b, out):
        i = kc.global_id(0)
        out[i] = a[i] + b[i]

    add.execute(len(out), a, b, out)

A kernel is compiled for the types of its arguments when it is first launched, and runs on a pool
of threads or an OpenCL device. Arrays are anything with the buffer protocol or DLPack.
"""

from . import _forks, _native
from ._errors import (
    ArgumentError,
    CancelledError,
    CompileError,
    DeadlockError,
    DeviceLostError,
    Error,
    KernelAssertionError,
    KernelIndexError,
    KernelZeroDivisionError,
    OutsideKernelError,
    RaceError,
    UnitError,
    WaitTimeoutError,
)
from ._intrinsics import (
    atomic_add,
    atomic_and,
    atomic_cas,
    atomic_exchange,
    atomic_load,
    atomic_max,
    atomic_min,
    atomic_or,
    atomic_store,
    atomic_sub,
    atomic_xor,
    ballot,
    barrier,
    fence,
    global_id,
    global_size,
    group_id,
    group_reduce,
    group_scan,
    group_size,
    lane_id,
    local,
    local_id,
    match_any,
    num_groups,
    pass_id,
    philox,
    private,
    randexp,
    randn,
    random,
    shuffle,
    shuffle_down,
    shuffle_up,
    shuffle_xor,
    sleep,
    subgroup_reduce,
    subgroup_scan,
    vload,
    vote_all,
    vote_any,
    vote_equal,
    vstore,
)
from ._kernel import Kernel, Range, kernel
from ._loaded import load
from ._native import Report
from ._units import INDEPENDENT, MIXED, UNKNOWN, Unit, merge_units, units

# These are imported on first use, to keep `import kernelcast` quick.
_HOMES = {
    "Array": "_arrays",
    "Context": "_context",
    "Event": "_streams",
    "Monitor": "_streams",
    "Stream": "_streams",
    "adapt": "_placement",
    "context_of": "_placement",
    "copy": "_transfers",
    "on_unit": "_placement",
    "precision_of": "_placement",
    "real_type_of": "_placement",
    "unit_of": "_placement",
}

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ._arrays import Array
    from ._context import Context
    from ._placement import adapt, context_of, on_unit, precision_of, real_type_of, unit_of
    from ._streams import Event, Monitor, Stream
    from ._transfers import copy
else:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'kernelcast' has no attribute {name!r}")
        home = __import__(_HOMES[name], globals(), fromlist=[name], level=1)
        return globals().setdefault(name, getattr(home, name))

    def __dir__() -> list[str]:
        return sorted({*globals(), *_HOMES})


_forks.watch()

__version__ = _native.version

__all__ = [
    "INDEPENDENT",
    "MIXED",
    "UNKNOWN",
    "ArgumentError",
    "Array",
    "CancelledError",
    "CompileError",
    "Context",
    "DeadlockError",
    "DeviceLostError",
    "Error",
    "Event",
    "Kernel",
    "KernelAssertionError",
    "KernelIndexError",
    "KernelZeroDivisionError",
    "Monitor",
    "OutsideKernelError",
    "RaceError",
    "Range",
    "Report",
    "Stream",
    "Unit",
    "UnitError",
    "WaitTimeoutError",
    "adapt",
    "atomic_add",
    "atomic_and",
    "atomic_cas",
    "atomic_exchange",
    "atomic_load",
    "atomic_max",
    "atomic_min",
    "atomic_or",
    "atomic_store",
    "atomic_sub",
    "atomic_xor",
    "ballot",
    "barrier",
    "context_of",
    "copy",
    "fence",
    "global_id",
    "global_size",
    "group_id",
    "group_reduce",
    "group_scan",
    "group_size",
    "kernel",
    "lane_id",
    "load",
    "local",
    "local_id",
    "match_any",
    "merge_units",
    "num_groups",
    "on_unit",
    "pass_id",
    "philox",
    "precision_of",
    "private",
    "randexp",
    "randn",
    "random",
    "real_type_of",
    "shuffle",
    "shuffle_down",
    "shuffle_up",
    "shuffle_xor",
    "sleep",
    "subgroup_reduce",
    "subgroup_scan",
    "unit_of",
    "units",
    "vload",
    "vote_all",
    "vote_any",
    "vote_equal",
    "vstore",
]
