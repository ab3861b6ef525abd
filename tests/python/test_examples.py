"""The examples compute what they say, at small sizes, and have no races."""

import os
import pathlib
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose
from PIL import Image

EXAMPLES = pathlib.Path(__file__).parents[2] / "examples" / "python"

on_units = pytest.mark.parametrize(
    "name", ["check", *(pytest.param(u, marks=getattr(pytest.mark, u)) for u in ("jit", "opencl"))]
)


@pytest.fixture
def example(name, tmp_path):
    """Runs statements in an example's module, and gives the arrays that they put in `results`."""

    def launch(module, statements):
        source = f"from {module} import *\n{statements}\nnp.savez('results', *results)"
        path = os.pathsep.join([str(EXAMPLES), *map(os.path.abspath, sys.path)])
        variables = os.environ | {"KERNELCAST_UNIT": name, "PYTHONPATH": path}
        subprocess.run(
            [sys.executable, "-B", "-c", source], cwd=tmp_path, env=variables, check=True
        )
        with np.load(tmp_path / "results.npz") as results:
            return list(results.values())

    return launch


@on_units
def test_fluid(example, tmp_path):
    statements = "t = main(height=20, steps=12); results = t.u, t.v, t.fluid, t.smoke"
    u, v, fluid, smoke = example("fluid", statements)
    outflow = np.diff(u, axis=1)[:-1] + np.diff(v, axis=0)[:, :-1]
    assert abs(outflow * fluid[:-1, :-1]).max() < 2e-3
    assert_allclose(u[1:-1, 1:].sum(axis=0), 18, rtol=0.03)  # All that comes in passes each column.
    assert not u[1:, 1:][fluid[1:, 1:] == 0].any()
    assert u.max() > 1.3  # It hurries past the cylinder.
    assert smoke[:, 11].max() > 0.5 > smoke[:, 24:].max()
    with Image.open(tmp_path / "fluid.png") as picture:
        assert picture.size == (80, 20)


@on_units
def test_particles(example, tmp_path):
    start, end = example("particles", "results = galaxies(300), main(count=300, steps=30)")
    position, velocity = start["position"].astype(float), start["velocity"].astype(float)
    for _ in range(30):
        apart = position[:2, None] - position
        velocity += 0.01 * (apart / ((apart**2).sum(-1, keepdims=True) + 0.01) ** 1.5).sum(0)
        position += 0.01 * velocity
    assert_allclose(end["position"], position, atol=1e-3)
    with Image.open(tmp_path / "particles.png") as picture:
        lit = np.asarray(picture).any(axis=-1)
    x, y = np.floor(400 + [60, -60] * end["position"][2:]).astype(int).T
    assert lit[y, x].mean() > 0.99
    assert lit.sum() <= 300


@on_units
def test_tiled_matmul(example):
    statements = """
a, b = np.random.default_rng(0).random((2, 37, 37), np.float32)
results = a[:20], b[:, :33], matmul(a[:20], b[:, :33])"""
    a, b, c = example("tiled_matmul", statements)
    assert_allclose(c, a @ b, rtol=1e-5)
