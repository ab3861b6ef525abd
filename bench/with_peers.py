"""Builds and launches the peers' kernels.

PEERS names the conda prefix that holds ISPC and PoCL. What the peers compile is kept in CACHE.
"""

import ctypes
import hashlib
import importlib.metadata
import os
import platform
import re
import shlex
import subprocess
import timeit
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from posing import KERNELS, Problem, typed
from trial import InvalidRunError, Launch, Launches
from with_python import find_function

BENCH, ROOT = KERNELS.parents[:2]
PREFIX = Path(os.environ.get("PEERS") or ROOT / "build-peers/conda")
CACHE = ROOT / "build-peers/cache"
COMPILER = shlex.split(os.environ.get("CC", "cc"))
ISPC = PREFIX / "bin/ispc"

POCL = {
    "OCL_ICD_VENDORS": str(PREFIX / "etc/OpenCL/vendors"),
    "POCL_CACHE_DIR": str(CACHE / "pocl"),
    "POCL_DEVICES": "cpu",
    "PYOPENCL_NO_CACHE": "1",
}
# Taichi would otherwise ask its makers for news, and cache in the user's home.
TAICHI = {"TI_SKIP_VERSION_CHECK": "ON", "TI_OFFLINE_CACHE_FILE_PATH": str(CACHE / "taichi")}
# OpenMP and ISPC follow Kernelcast's variable. Taichi has no such setting.
AVX2_AT_MOST = {
    "KERNELCAST_ISA": "avx2",
    "NUMBA_CPU_NAME": "x86-64-v3",
    "NUMBA_CPU_FEATURES": "",
    "POCL_LLVM_CPU_NAME": "haswell",
    "POCL_KERNELLIB_NAME": "avx2",
}


def instruction_set() -> str:
    if platform.machine() != "x86_64":
        return "neon"
    flags, cap = Path("/proc/cpuinfo").read_text().split(), os.environ.get("KERNELCAST_ISA")
    if "avx512bw" in flags and cap != "avx2":
        return "avx512"
    return "avx2" if "avx2" in flags else "sse2"


def output_of(*command: str | Path) -> str:
    try:
        return subprocess.check_output(command, text=True)
    except (OSError, subprocess.CalledProcessError) as error:
        raise InvalidRunError(error) from None


def package_version(package: str) -> str:
    return importlib.metadata.version(package)


def compiler_version() -> str:
    return output_of(*COMPILER, "--version").splitlines()[0]


def ispc_version() -> str:
    return re.search(r"\d+\.\d+\.\d+", output_of(ISPC, "--version"))[0]


def numba(name: str, problem: Problem, values: list[Any]) -> Launches:
    return {"": Launch(partial(find_function(name, "with_numba"), *values))}


def taichi(name: str, problem: Problem, values: list[Any]) -> Launches:
    import taichi as ti

    ti.init(arch=ti.cpu, fast_math=True, offline_cache=False)
    arguments = [
        ti.field(getattr(ti, x.dtype.name), x.shape) if isinstance(x, np.ndarray) else x
        for x in values
    ]

    def upload(index: int) -> None:
        if isinstance(values[index], np.ndarray):
            arguments[index].from_numpy(values[index])

    def download(index: int) -> None:
        values[index][...] = arguments[index].to_numpy()

    for index in range(len(values)):
        upload(index)
    # On the CPU a call returns when the kernel has ended.
    run = partial(find_function(name, "with_taichi"), *arguments)
    return {"": Launch(run, upload=upload, download=download)}


def build(command: list[str | Path], suffix: str, *headers: Path) -> Path:
    """The output of a compiler, which is run only if the command or a file that it reads is new."""
    files = [word for word in (*command[1:], *headers) if isinstance(word, Path)]
    key = repr((command, platform.node())).encode() + b"".join(map(Path.read_bytes, files))
    target = CACHE / (hashlib.sha256(key).hexdigest()[:16] + suffix)
    if not target.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        draft = target.with_stem(f"draft{os.getpid()}")
        output_of(*command, f"-I{ROOT}", "-o", draft)
        draft.replace(target)
    return target


def call_library(inputs: list[str | Path], problem: Problem, values: list[Any]) -> Launch:
    """Compiles the inputs with OpenMP, for a launch of their `run`."""
    options = ["-O3", "-march=native", "-ffast-math", "-fopenmp", "-Wall", "-Wextra", "-fPIC"]
    if os.environ.get("KERNELCAST_ISA") == "avx2":
        options.append("-mno-avx512f")
    command = [*COMPILER, *options, "-shared", *inputs, "-lm"]
    library = ctypes.CDLL(build(command, ".so", BENCH / "openmp.h"))
    arguments = [
        ctypes.c_void_p(x.ctypes.data)
        if isinstance(x, np.ndarray)
        else np.ctypeslib.as_ctypes_type(x.dtype)(x)
        for x in map(typed, (*values, *problem.extents, *problem.size))
    ]

    def time(runs: int) -> float:
        return timeit.timeit(partial(library.repeat, runs, *arguments), number=1)

    return Launch(partial(library.run, *arguments), time if hasattr(library, "repeat") else None)


def openmp(name: str, problem: Problem, values: list[Any]) -> Launches:
    source = KERNELS / name / "openmp.c"
    return {
        variant: call_library([f"-DWITH_SIMD={with_simd}", source], problem, values)
        for with_simd, variant in enumerate(["plain", "simd"])
    }


# For each instruction set: the targets for any kernel, and those for one that names a certain type.
ISPC_TARGETS = {
    "sse2": {"": ["sse2-i32x4", "sse2-i32x8"]},
    "avx2": {
        "": ["avx2-i32x8", "avx2-i32x16"],
        "int8|int16": ["avx2-i16x16", "avx2-i8x32"],
        "int64|double": ["avx2-i64x4"],
    },
    "avx512": {
        "": ["avx512skx-i32x8", "avx512skx-i32x16", "avx512skx-i16x32"],
        "int8|int16": ["avx512skx-i8x64"],
    },
    "neon": {"": ["neon-i32x4", "neon-i32x8"]},
}


def ispc(name: str, problem: Problem, values: list[Any]) -> Launches:
    source = KERNELS / name / "kernel.ispc"
    options = ["-O3", "--opt=fast-math", "--math-lib=fast", "--pic", "--wno-perf"]

    def launch(target: str) -> Launch:
        code = build([ISPC, *options, f"--target={target}", source], ".o", BENCH / "tasks.isph")
        return call_library([code, BENCH / "tasks.c"], problem, values)

    return {
        target: launch(target)
        for types, targets in ISPC_TARGETS[instruction_set()].items()
        if re.search(types, source.read_text())
        for target in targets
    }
