"""The functions of `math` and NumPy that kernels build from several instructions."""

import itertools
import math
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import kernelcast as kc

EDGES = [0.0, -0.0, 1.0, -2.5, 0.3, 700.0, 1e-40, -5e-324, sys.float_info.max]
EDGES += [math.inf, -math.inf, math.nan]


@kc.kernel
def of_one(function, x, out):
    i = kc.global_id(0)
    out[i] = function(x[i])


@kc.kernel
def of_two(function, x, y, out):
    i = kc.global_id(0)
    out[i] = function(x[i], y[i])


def both_ways(run, function, rows, dtype):
    with np.errstate(all="ignore"):
        columns = np.array(list(rows)).astype(dtype).T
        expected = np.array([function(*row) for row in columns.T])
    out = np.zeros_like(expected)
    run(of_one if len(columns) == 1 else of_two, len(out), function, *columns, out)
    return out, expected


@pytest.mark.parametrize(
    ("function", "count", "dtype"),
    [
        (math.frexp, 1, np.float64),
        (math.ulp, 1, np.float64),
        (math.nextafter, 2, np.float64),
        (np.frexp, 1, np.float32),
        (np.modf, 1, np.float32),
        (np.spacing, 1, np.float32),
        (np.nextafter, 2, np.float32),
        (np.heaviside, 2, np.float64),
    ],
)
def test_exact_functions(run, function, count, dtype):
    assert_array_equal(*both_ways(run, function, itertools.product(EDGES, repeat=count), dtype))


@pytest.mark.parametrize("function", [np.logaddexp, np.logaddexp2])
def test_sums_of_logarithms(run, function):
    assert_allclose(*both_ways(run, function, itertools.product(EDGES, repeat=2), float), 1e-14)


@pytest.mark.parametrize(
    ("function", "rows"),
    [
        (math.factorial, [(n,) for n in range(21)]),
        (math.perm, [(n, k) for n in range(21) for k in range(23)]),
        (math.comb, [(n, k) for n in range(67) for k in range(69)] + [(2**32, 2), (2**62, 1)]),
    ],
)
def test_counting(run, function, rows):
    assert_array_equal(*both_ways(run, function, rows, np.int64))


@pytest.mark.parametrize(
    ("function", "n", "k", "error"),
    [
        (math.perm, 21, 21, OverflowError),
        (math.comb, 67, 33, OverflowError),
        (math.comb, 3, -1, ValueError),
    ],
)
def test_counts_that_no_int_holds(run, function, n, k, error):
    with pytest.raises(error):
        run(of_two, 1, function, np.array([n]), np.array([k]), np.zeros(1))
