"""Aims tests at units.

A test that takes `run` is made once for each tier of the pool, with that unit as its marker. A
device takes long to build a kernel, so only tests marked `device` go there too, unless
--everywhere is given.
"""

import importlib.util
import itertools
import textwrap

import pytest

MODULE_NUMBERS = itertools.count()


def pytest_addoption(parser):
    parser.addoption("--everywhere", action="store_true", help="run all that can run on OpenCL")
    parser.addoption("--seed", type=int, default=0, help="the first generated program")
    parser.addoption("--programs", type=int, help="how many programs to generate for each unit")


def pytest_configure(config):
    for marker in (
        "vm: runs in the interpreter",
        "jit: runs as native code",
        "opencl: runs on OpenCL",
        "device: is always made for OpenCL too",
        "pool: is never made for OpenCL, which cannot do what it needs",
    ):
        config.addinivalue_line("markers", marker)


def pytest_generate_tests(metafunc):
    if "unit" not in metafunc.fixturenames:
        return
    marked = metafunc.definition.get_closest_marker
    units = ["vm", "jit"]
    if marked("device") or (metafunc.config.getoption("everywhere") and not marked("pool")):
        units.append("opencl")
    metafunc.parametrize("unit", [pytest.param(u, marks=getattr(pytest.mark, u)) for u in units])


@pytest.fixture
def run(unit):
    """Launches a kernel on the test's unit, and fails if it ran elsewhere."""

    def launch(kernel, size, *arguments, **options):
        report = kernel.execute(size, *arguments, unit=unit, **options)
        assert str(report.unit).partition(":")[0] == unit
        return report

    return launch


@pytest.fixture
def define(tmp_path):
    """Imports source text as a module with a file of its own."""

    def load(source):
        name = f"generated_{next(MODULE_NUMBERS)}"
        path = tmp_path / f"{name}.py"
        path.write_text(textwrap.dedent(source), encoding="utf-8")
        spec = importlib.util.spec_from_file_location(name, path)
        module = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        return module

    return load
