"""A stencil that is split over MPI's ranks gives what one process does."""

import os
import subprocess

import numpy as np
import pytest
from numpy.testing import assert_array_equal

SIZE, STEPS = 37, 25

# Open MPI refuses root, and more ranks than processors, unless it is told.
PERMISSIONS = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
}


def in_numpy():
    plate = np.zeros((SIZE + 2, SIZE + 2))
    for _ in range(STEPS):
        around = plate[:-2, 1:-1] + plate[2:, 1:-1] + plate[1:-1, :-2] + plate[1:-1, 2:]
        plate[1:-1, 1:-1] = np.where(np.eye(SIZE), 1, around * 0.25)
    return plate[1:-1]


@pytest.mark.parametrize(("ranks", "unit"), [(1, "auto"), (3, "auto"), (2, "opencl")])
def test_ranks_agree(ranks, unit, tmp_path):
    path = tmp_path / "plate.f64"
    command = [os.environ["MPIEXEC"], "-n", ranks, os.environ["MPI_HEAT"], path, SIZE, STEPS]
    variables = os.environ | PERMISSIONS | {"KERNELCAST_UNIT": unit}
    subprocess.run(list(map(str, command)), env=variables, check=True, timeout=120)
    assert_array_equal(np.fromfile(path).reshape(SIZE, -1), in_numpy())
