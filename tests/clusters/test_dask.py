"""Kernels on Dask's worker processes give what one process does."""

import os
import pathlib
import runpy

import numpy as np
import pytest
from dask.distributed import Client
from numpy.testing import assert_array_equal

import kernelcast as kc

EXAMPLE = pathlib.Path(__file__).parents[2] / "examples" / "clusters" / "dask_terrain.py"
SHAPE = 101, 67


@pytest.fixture(scope="module")
def example():
    """As in a script or a notebook, workers cannot import its kernels: they travel by value."""
    return runpy.run_path(str(EXAMPLE))


@pytest.fixture(scope="module")
def client():
    with Client(n_workers=2, threads_per_worker=2, host="127.0.0.1", dashboard_address=None) as c:
        yield c


def in_one_process():
    heights = np.asarray(kc.Context("cpu", seed=1).rand(SHAPE))
    for _ in range(4):
        wide = np.pad(heights, 1, mode="edge")
        around = wide[:-2, 1:-1], wide[2:, 1:-1], wide[1:-1, :-2], wide[1:-1, 2:], heights
        heights = (heights + np.min(around, axis=0)) / 2
    return heights


def test_blocks_on_workers_match_the_whole(example, client):
    assert os.getpid() not in client.run(os.getpid).values()
    whole = example["terrain"](SHAPE, -1).compute(scheduler="synchronous")
    assert_array_equal(whole, in_one_process())
    assert_array_equal(example["terrain"](SHAPE, (30, 25)).compute(), whole)


def test_a_trap_on_a_worker_comes_back_whole(example, client):
    erode = example["erode"]
    task = client.submit(lambda: erode.execute((3, 1), np.zeros((1, 3)), np.zeros((1, 2))))
    with pytest.raises(kc.KernelIndexError) as caught:
        task.result()
    assert (caught.value.kernel, caught.value.index, caught.value.extent) == ("erode", 2, 2)
