"""Kernels with Numba's helpers and PyTorch's tensors. Both are too large for the usual run:

pip install numba torch && pytest tests/python/libraries.py
"""

import numpy as np
import pytest

import kernelcast as kc


@kc.kernel
def scale(a, factor, out):
    i, j = kc.global_id(0), kc.global_id(1)
    out[i, j] = a[i, j] * factor


def test_numba_helpers(run):
    import numba

    @numba.njit(inline="always")
    def square(x):
        return x * x

    @numba.njit("float64(float64[:])")
    def norm(row):
        total = numba.float64(0)
        for k in numba.prange(len(row)):
            total += square(row[k])
        return np.sqrt(total)

    @numba.vectorize
    def half(x):
        return x / 2

    @kc.kernel
    def norms(a, out):
        out[kc.global_id(0)] = half(norm(a[kc.global_id(0)]))

    out = np.zeros(2)
    run(norms, 2, np.array([[3.0, 4], [5, 12]]), out)
    assert out.tolist() == [2.5, 6.5]


@pytest.mark.parametrize("dtype", ["float32", "float64", "float16", "bfloat16", "int32", "uint8"])
def test_torch_tensors(run, dtype):
    import torch

    a = torch.arange(12).reshape(3, 4).to(getattr(torch, dtype))
    out = torch.zeros(4, 6, dtype=a.dtype)
    run(scale, a.shape, a, torch.tensor(2), out.T[3:])
    assert torch.equal(out.T[3:], a * 2)
    assert not out.T[:3].any()


def test_torch_tensors_that_cannot_be_shared():
    import torch

    with pytest.raises(kc.Error, match="detach"):
        scale.execute((1, 1), torch.ones(1, 1, requires_grad=True), 2, torch.ones(1, 1))
    with pytest.raises(kc.Error, match="'a'"):
        scale.execute((1, 1), torch.ones(1, 1, device="meta"), 2, torch.ones(1, 1))
