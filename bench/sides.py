"""The ways to run a benchmark. A side loads its library only when it is prepared."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import with_c
import with_opencl
import with_peers
import with_python
from posing import KERNELS, Benchmark, Kind, Problem
from trial import Launches


@dataclass
class Side:
    name: str
    description: str
    prepare: Callable[[str, Problem, list[Any]], Launches]
    environment: dict[str, str] = field(default_factory=dict)
    peer_file: str | None = None  # what a kernel's folder must hold for a peer to run it
    version: Callable[[], str] | None = None  # of a peer
    brief: bool = False  # whether it keeps to the starting suite and the bytecode, unless named

    def runs(self, benchmark: Benchmark, named: bool) -> bool:
        if self.peer_file:
            return (KERNELS / benchmark.name / self.peer_file).exists()
        is_core = benchmark.starting or benchmark.kind in (Kind.GROUPS, Kind.ATOMIC, Kind.LAUNCH)
        return named or is_core or not self.brief


PYTHON, C = with_python.prepare, with_c.prepare
CPU, VM = {"KERNELCAST_UNIT": "cpu"}, {"KERNELCAST_UNIT": "vm"}
SIDES = {
    side.name: side
    for side in [
        Side("cpu", "from Python on the pool, fast math, once it runs wholly native", PYTHON, CPU),
        Side("c", "the same from C, on handwritten bytecode where there is any", C, CPU),
        Side(
            "strict",
            "cpu without fast math, as is the default",
            partial(PYTHON, fastmath=False),
            CPU,
        ),
        Side("c-strict", "c without fast math", partial(C, fastmath=False), CPU, brief=True),
        Side("single", "cpu on one thread", PYTHON, CPU | {"KERNELCAST_THREADS": "1"}),
        Side("vm", "the interpreter alone, from Python, fast math", PYTHON, VM),
        Side("c-vm", "the same from C", C, VM, brief=True),
        Side(
            "opencl",
            "generated OpenCL C on PoCL, from Python, fast math, arrays resident",
            with_python.prepare_resident,
            with_peers.POCL | {"KERNELCAST_UNIT": "opencl"},
        ),
        Side(
            "numba",
            "peer: parallel=True, fastmath=True",
            with_peers.numba,
            peer_file="with_numba.py",
            version=partial(with_peers.package_version, "numba"),
        ),
        Side(
            "pocl",
            "peer: OpenCL C, -cl-fast-relaxed-math, buffers resident, the best group size",
            with_opencl.pocl,
            with_peers.POCL,
            "kernel.cl",
            with_opencl.pocl_version,
        ),
        Side(
            "openmp",
            "peer: C, -O3 -march=native -ffast-math, the better of with and without simd",
            with_peers.openmp,
            peer_file="openmp.c",
            version=with_peers.compiler_version,
        ),
        Side(
            "ispc",
            "peer: fast math, tasks on all cores, the best width",
            with_peers.ispc,
            peer_file="kernel.ispc",
            version=with_peers.ispc_version,
        ),
        Side(
            "taichi",
            "peer: CPU, fast math, fields already filled",
            with_peers.taichi,
            with_peers.TAICHI,
            "with_taichi.py",
            partial(with_peers.package_version, "taichi"),
        ),
    ]
}
THE_THREE = "numba", "pocl", "openmp"  # the peers whose best the targets name
