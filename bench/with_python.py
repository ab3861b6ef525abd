"""Launches Kernelcast from Python, on the unit that KERNELCAST_UNIT names."""

import importlib
import os
import re
from collections.abc import Callable
from functools import partial
from typing import Any

from posing import KERNELS, Problem
from resident import Resident
from trial import Launch, Launches


def find_function(name: str, module: str) -> Any:
    return getattr(importlib.import_module(f"kernels.{name}.{module}"), name)


def python_kernel(name: str, fastmath: bool) -> Any:
    import kernelcast as kc

    return kc.kernel(fastmath=fastmath)(find_function(name, "with_kernelcast"))


def handwritten_bytecode(name: str, fastmath: bool) -> bytes | None:
    """The text of its kernel.kca or, if it has no Python either, of the example of its name."""
    file = KERNELS / name / "kernel.kca"
    if not file.exists():
        if is_in_python(name):
            return None
        file = KERNELS.parents[1] / "examples" / f"{name}.kca"
    ending = rb"\1 fastmath" if fastmath else rb"\1"
    return re.sub(rb"(?m)^(kernel [^)]*\)).*", ending, file.read_bytes())


def is_in_python(name: str) -> bool:
    return (KERNELS / name / "with_kernelcast.py").exists()


def find_objection(report: Any) -> str | None:
    unit = os.environ["KERNELCAST_UNIT"].replace("cpu", "jit")
    if report.unit.startswith(unit) and (unit == "vm" or report.interpreted == 0):
        return None
    return f"it did not run wholly on {unit}, but on {report.unit}: {report.reason}"


def kernelcast_launch(run: Callable[[], Any], time: Callable[[int], float] | None = None) -> Launch:
    """`run` returns the launch's report."""
    return Launch(run, time, find_objection, lambda report: report.schedule)


def prepare(name: str, problem: Problem, values: list[Any], fastmath: bool = True) -> Launches:
    import kernelcast as kc

    if is_in_python(name):
        kernel = python_kernel(name, fastmath)
    else:
        text = handwritten_bytecode(name, fastmath)
        kernel, problem = kc.load(text), problem.fastest_first()
        parameters = re.search(rb"(?m)^kernel [^)]*", text)[0]
        values = values[: parameters.count(b":")]
    if problem.offset or problem.group:
        items = kc.Range(problem.size, problem.group, problem.offset)
    else:
        items = problem.size if len(problem.size) > 1 else problem.size[0]
    options = {"passes": len(problem.passes)} if problem.passes else {}
    return {"": kernelcast_launch(partial(kernel.execute, items, *values, **options))}


def reside(values: list[Any]) -> Resident:
    import kernelcast as kc

    return Resident(values, partial(kc.adapt, os.environ["KERNELCAST_UNIT"]), kc.copy)


def prepare_resident(
    name: str, problem: Problem, values: list[Any], fastmath: bool = True
) -> Launches:
    """The same, with the arrays kept on the unit."""
    resident = reside(values)

    def objection(report: Any) -> str | None:
        moved = report.bytes_to_device + report.bytes_to_host
        return find_objection(report) or (f"the launch moved {moved} bytes" if moved else None)

    run = prepare(name, problem, resident.arguments, fastmath)[""].run
    return {"": resident.launch(run, objection=objection)}


def prepare_anywhere(name: str, problem: Problem, values: list[Any]) -> Launches:
    """On whichever unit Kernelcast takes, which is then the variant."""
    run = prepare(name, problem, values)[""].run
    return {"": Launch(run, describe=lambda report: str(report.unit))}
