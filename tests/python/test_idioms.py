"""Runs the functions of idioms.py as Python and as kernels."""

import idioms
import numpy as np
import pytest
from numpy.testing import assert_array_equal

import kernelcast as kc

CASES = [name for name in vars(idioms) if name.startswith("case_")]
NS = np.arange(-3, 13)
XS = np.random.default_rng(1).integers(-40, 40, len(NS)) / 16
A = np.random.default_rng(2).integers(-40, 40, (4, 6)) / 16
A.flags.writeable = False


def in_python(function):
    return [float(function(int(n), float(x), A)) for n, x in zip(NS, XS, strict=True)]


@pytest.mark.parametrize("name", CASES)
def test_idiom(run, name):
    function = getattr(idioms, name)

    @kc.kernel
    def apply(ns, xs, a, out):
        i = kc.global_id(0)
        out[i] = function(ns[i], float(xs[i]), a)

    out = np.zeros(len(NS))
    run(apply, len(NS), NS, XS, A, out)
    assert_array_equal(out, in_python(function))


@pytest.mark.opencl
def test_all_idioms_in_one_kernel_on_a_device(define):
    lines = ["import idioms", "import kernelcast as kc", "def every(ns, xs, a, out):"]
    lines += ["    i = kc.global_id(0)"]
    lines += [f"    out[{k}, i] = idioms.{c}(ns[i], float(xs[i]), a)" for k, c in enumerate(CASES)]
    out = np.zeros((len(CASES), len(NS)))
    every = kc.kernel(define("\n".join(lines)).every)
    assert str(every.execute(len(NS), NS, XS, A, out, unit="opencl").unit).startswith("opencl:")
    for name, row in zip(CASES, out, strict=True):
        assert_array_equal(row, in_python(getattr(idioms, name)), name)
