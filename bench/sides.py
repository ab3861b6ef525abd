"""The ways to run a benchmark. A side imports its library only when it is prepared."""

import importlib
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from posing import Problem
from trial import Launch

Launches = dict[str, Launch]  # by variant, of which the fastest counts


@dataclass
class Side:
    name: str
    description: str
    prepare: Callable[[str, Problem, list[Any]], Launches]
    environment: dict[str, str] = field(default_factory=dict)


def find_function(name: str, module: str) -> Any:
    return getattr(importlib.import_module(f"kernels.{name}.{module}"), name)


def objection(warm_unit: str, report: Any) -> str | None:
    if report.unit.startswith(warm_unit) and (warm_unit == "vm" or report.interpreted == 0):
        return None
    return f"it did not run wholly on {warm_unit}, but on {report.unit}: {report.reason}"


def with_kernelcast(
    name: str, problem: Problem, values: list[Any], fastmath: bool = True, warm_unit: str = "jit"
) -> Launches:
    import kernelcast as kc

    kernel = kc.kernel(fastmath=fastmath)(find_function(name, "with_kernelcast"))
    if problem.offset:
        items = kc.Range(problem.size, offset=problem.offset)
    else:
        items = problem.size if len(problem.size) > 1 else problem.size[0]
    run = partial(kernel.execute, items, *values)
    return {"": Launch(run, None, partial(objection, warm_unit), lambda report: report.schedule)}


def with_numba(name: str, problem: Problem, values: list[Any]) -> Launches:
    return {"": Launch(partial(find_function(name, "with_numba"), *values))}


CPU = {"KERNELCAST_UNIT": "cpu"}
SIDES = {
    side.name: side
    for side in [
        Side("cpu", "", with_kernelcast, CPU),
        Side("strict", "", partial(with_kernelcast, fastmath=False), CPU),
        Side("vm", "", partial(with_kernelcast, warm_unit="vm"), {"KERNELCAST_UNIT": "vm"}),
        Side("numba", "", with_numba),
    ]
}
