"""Generated functions give the same results and errors as kernels as they do in Python.

For a long run: pytest tests/python/test_programs.py --seed 1000 --programs 500
"""

import pytest
from differential import compare
from generator import Program

ITEMS = 37
PROGRAMS = {"vm": 40, "jit": 8, "opencl": 2}


@pytest.mark.device
def test_generated_programs(run, define, unit, pytestconfig):
    first, count = pytestconfig.getoption("seed"), pytestconfig.getoption("programs")
    compared = 0
    for seed in range(first, first + (count or PROGRAMS[unit])):
        p = Program(seed, ITEMS)
        try:
            compared += compare(
                run, define, p.source, ITEMS, p.arguments, p.outputs, "item {}".format
            )
        except Exception as error:
            error.add_note(f"--seed {seed} --programs 1\n{p.source}")
            raise
    assert compared
