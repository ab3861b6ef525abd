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

from . import _native
from ._errors import (
    ArgumentError,
    CompileError,
    DeadlockError,
    Error,
    KernelAssertionError,
    KernelIndexError,
    KernelZeroDivisionError,
    OutsideKernelError,
    RaceError,
    UnitError,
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
from ._units import Unit, units

__version__ = _native.version

__all__ = [
    "ArgumentError",
    "CompileError",
    "DeadlockError",
    "Error",
    "Kernel",
    "KernelAssertionError",
    "KernelIndexError",
    "KernelZeroDivisionError",
    "OutsideKernelError",
    "RaceError",
    "Range",
    "Report",
    "Unit",
    "UnitError",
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
    "num_groups",
    "pass_id",
    "philox",
    "private",
    "randexp",
    "randn",
    "random",
    "shuffle",
    "shuffle_down",
    "shuffle_up",
    "shuffle_xor",
    "sleep",
    "subgroup_reduce",
    "subgroup_scan",
    "units",
    "vload",
    "vote_all",
    "vote_any",
    "vote_equal",
    "vstore",
]
