"""The ways to run a benchmark on a GPU, and to copy an array to it, on it and back."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import with_gpu_peers as peers
import with_python
from posing import Problem
from resident import Resident
from sides import Side
from trial import Launch, Launches

OPENCL = {"KERNELCAST_UNIT": "opencl"}
SIDES = {
    side.name: side
    for side in [
        Side("opencl", "from Python, fast math", with_python.prepare_resident, OPENCL),
        Side(
            "strict",
            "opencl without fast math, as is the default",
            partial(with_python.prepare_resident, fastmath=False),
            OPENCL,
        ),
        Side(
            "handwritten",
            "peer: OpenCL C, -cl-fast-relaxed-math",
            peers.opencl,
            peer_file="kernel.cl",
            version=peers.opencl_version,
        ),
        Side(
            "cupy",
            "peer: the same text as a raw kernel, --use_fast_math",
            peers.cupy,
            peer_file="kernel.cl",
            version=peers.cupy_version,
        ),
        Side(
            "numba-cuda",
            "peer: fastmath=True",
            peers.numba_cuda,
            peers.NUMBA_CUDA,
            "with_numba_cuda.py",
            peers.numba_cuda_version,
        ),
    ]
}

# These launch on NumPy's arrays, so a device's time includes the transfers.
PLAIN_SIDES = [
    Side(f"plain {unit}", unit, with_python.prepare_anywhere, {"KERNELCAST_UNIT": unit})
    for unit in ("opencl", "cpu", "auto")
]

TO_DEVICE, TO_HOST = CROSSINGS = "to the device", "to the host"
ON_DEVICE = "on the device"
DIRECTIONS = *CROSSINGS, ON_DEVICE
RESIDENCES = {"opencl": with_python.reside, "cupy": peers.reside_in_cupy}


def prepare_transfer(
    reside: Callable[[list[Any]], Resident], direction: str, problem: Problem, values: list[Any]
) -> Launches:
    """Does the work of the kernel `copy`. The host's memory is NumPy's own, and not pinned."""
    resident = reside(values)
    source = (values if direction == TO_DEVICE else resident.arguments)[0]
    if direction == TO_HOST:
        return {"": Launch(partial(resident.copy, values[1], source))}
    return {"": resident.launch(partial(resident.copy, resident.arguments[1], source))}


def transfer_sides(sides: list[Side]) -> list[Side]:
    """For a contest that is named for a direction."""
    return [
        replace(side, prepare=partial(prepare_transfer, RESIDENCES[side.name]))
        for side in sides
        if side.name in RESIDENCES
    ]
