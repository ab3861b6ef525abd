"""Random tile kernels agree with NumPy. --seed and --programs choose others."""

import numpy as np
import pytest
import tile_model
from numpy.testing import assert_array_equal
from tile_generator import BLOCKS, Program

from kernelcast import tile as ct

PROGRAMS = {"vm": 60, "jit": 12, "opencl": 3}


def run_in_numpy(module, arrays):
    module.ct = tile_model
    with np.errstate(all="ignore"):
        for tile_model.block in range(BLOCKS):
            module.kernel(**arrays)


@pytest.mark.device
def test_random_tile_programs(run, unit, define, pytestconfig):
    first = pytestconfig.getoption("seed")
    for seed in range(first, first + (pytestconfig.getoption("programs") or PROGRAMS[unit])):
        program = Program(seed)
        module = define(program.source)
        expected = {name: array.copy() for name, array in program.arrays.items()}
        run(ct.kernel(module.kernel), BLOCKS, **program.arrays)
        run_in_numpy(module, expected)
        for name, array in program.arrays.items():
            assert_array_equal(array, expected[name], f"{name}, seed {seed}:\n{program.source}")
