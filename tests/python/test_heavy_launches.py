"""Launches that are large enough for a GPU to bundle their items, or to run them in teams."""

import math

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import kernelcast as kc

pytestmark = pytest.mark.opencl

ROWS, COLUMNS = 259, 1061  # over 2^18 items, and no multiple of a bundle or a group
LONG_ROWS = 2051


@pytest.mark.parametrize("dtype", [np.int32, np.uint8])
def test_a_stencil_runs_each_item_once(dtype):
    @kc.kernel
    def k(a, out):
        i, j = kc.global_id(0), kc.global_id(1)
        out[i, j] += a[i, j] + a[i + 1, j] + a[i, j + 1]

    a = np.random.default_rng(0).integers(0, 80, (ROWS + 2, COLUMNS + 4)).astype(dtype)
    out, expected = np.ones_like(a), np.ones_like(a)
    for rows, columns in (ROWS, COLUMNS), (1, 70):
        k.execute(kc.Range((rows, columns), offset=(1, 3)), a, out, passes=2, unit="opencl")
        box = np.s_[1 : 1 + rows, 3 : 3 + columns]
        expected[box] += 2 * (a[:-1, :-1] + a[1:, :-1] + a[:-1, 1:])[box]
        assert_array_equal(out, expected)


def test_rows_of_any_length_keep_their_first_maximum():
    @kc.kernel
    def k(a, out):
        i = kc.global_id(0)
        best, at, positive = np.float32(-math.inf), -1, 0
        for j in range(a.shape[1]):
            x = a[i, j]
            positive += x > 0
            if x > best:
                best, at = x, j
        out[i, 0], out[i, 1] = at, positive

    random = np.random.default_rng(0)
    for length in 141, 33, 1, 0:
        a = np.float32(random.integers(-9, 9, (LONG_ROWS, length)))
        a[random.random(a.shape) < 0.1] = np.nan
        out = np.empty((LONG_ROWS, 2), int)
        k.execute(LONG_ROWS, a, out, unit="opencl")
        padded = np.c_[np.full(LONG_ROWS, -np.inf), a]
        assert_array_equal(out, np.c_[np.nanargmax(padded, 1) - 1, (a > 0).sum(1)])


def test_fast_quotients_and_circular_functions():
    @kc.kernel(fastmath=True)
    def k(x, y, quotients, out):
        i = kc.global_id(0)
        quotients[i] = np.float32(x[i]) / y[i]
        out[0, i], out[1, i] = math.sin(100 * x[i]), math.cos(100 * x[i])
        out[2, i], out[3, i] = math.asin(x[i]), math.acos(x[i])

    random, count = np.random.default_rng(0), ROWS * COLUMNS
    x = random.uniform(-1, 1, count)
    y = np.float32(random.choice([-1, 1], count) * 10 ** random.uniform(-20, 20, count))
    quotients, out = np.empty(count, np.float32), np.empty((4, count))
    k.execute(count, x, y, quotients, out, unit="opencl")
    assert_allclose(quotients, x / y, 1e-6)
    assert_allclose(out, [np.sin(100 * x), np.cos(100 * x), np.arcsin(x), np.arccos(x)], 0, 1e-13)


def test_local_memory_past_what_nvidia_reports():
    length, group = 14_000, 128

    @kc.kernel
    def k(a, out):
        near, row = kc.local(length, np.int32), kc.group_id(0)
        for j in range(kc.local_id(0), length, group):
            near[j] += a[row, j]
        kc.barrier()
        for j in range(kc.local_id(0), length, group):
            out[row, j] = near[length - 1 - j]

    a = np.random.default_rng(0).integers(0, 1 << 30, (64, length), np.int32)
    out = np.empty_like(a)
    k.execute(kc.Range(len(a) * group, group=group), a, out, unit="opencl")
    assert_array_equal(out, a[:, ::-1])
