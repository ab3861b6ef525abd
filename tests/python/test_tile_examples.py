"""The tile examples match NumPy in f64, both where their tiles divide the sizes and where not."""

import importlib
import pathlib

import numpy as np
import pytest
from numpy.testing import assert_allclose

EXAMPLES = pathlib.Path(__file__).parents[2] / "examples" / "python" / "tiles"

pytestmark = pytest.mark.device
with_halves = pytest.mark.parametrize("dtype", [np.float32, np.float16])


@pytest.fixture
def example(unit, monkeypatch):
    monkeypatch.setenv("KERNELCAST_UNIT", unit)
    monkeypatch.syspath_prepend(EXAMPLES)
    return importlib.import_module


def normal(*shape, dtype=np.float32):
    return np.random.default_rng(shape).standard_normal(shape).astype(dtype)


def blank(*shape, dtype=np.float32):
    return np.full(shape, np.nan, dtype)


def wide(*arrays):
    return [array.astype(float) for array in arrays]


def assert_close(actual, expected):
    """To a few of its own type's roundings, of the largest result."""
    assert_allclose(actual, expected, 0, 8 * np.finfo(actual.dtype).eps * abs(expected).max())


def softmax_of(x):
    powers = np.exp(x - x.max(-1, keepdims=True))
    return powers / powers.sum(-1, keepdims=True)


def test_vector_add(example):
    for length in (8192, 5000, 3):
        (a, b), out = normal(2, length), blank(length)
        example("vector_add").add(a, b, out)
        assert_close(out, np.add(*wide(a, b)))


def test_transpose(example):
    for rows, columns in ((128, 64), (70, 131)):
        a, out = normal(rows, columns), blank(columns, rows)
        example("transpose").transpose(a, out)
        assert (out == a.T).all()


def test_layer_norm(example):
    for rows, columns in ((16, 256), (21, 150)):
        (x, d_out), (weight, bias) = normal(2, rows, columns) + 1, normal(2, columns)
        (out, d_x), d_parameters = blank(2, rows, columns), blank(2, columns)
        moments = blank(rows, 2)
        example("layer_norm").forward(x, weight, bias, out, moments)
        example("layer_norm").backward(x, weight, moments, d_out, d_x, d_parameters, band=2)

        x, d_out, weight, bias = wide(x, d_out, weight, bias)

        def normalised(x):
            centred = x - x.mean(1, keepdims=True)
            return centred / np.sqrt((centred**2).mean(1, keepdims=True) + 1e-5)

        assert_close(out, normalised(x) * weight + bias)
        assert_close(d_parameters, np.array([(d_out * normalised(x)).sum(0), d_out.sum(0)]))
        # A step along the imaginary axis gives a derivative that nothing has been subtracted from.
        steps = 1e-30j * np.eye(columns)
        slopes = [(normalised(x + step).imag * weight * d_out).sum(1) * 1e30 for step in steps]
        assert_close(d_x, np.transpose(slopes))


@with_halves
def test_matmul(example, dtype):
    for m, k, n in ((64, 32, 128), (45, 50, 70)):
        a, b, out = normal(m, k, dtype=dtype), normal(k, n, dtype=dtype), blank(m, n)
        example("matmul").matmul(a, b, out, (32, 64, 16))
        assert_close(out, np.matmul(*wide(a, b)))


def test_batched_matmul(example):
    for m, k, n in ((32, 32, 64), (37, 19, 41)):
        a, b, out = normal(3, m, k), normal(3, k, n), blank(3, m, n)
        example("matmul").batched_matmul(a, b, out, (16, 32, 16))
        assert_close(out, np.matmul(*wide(a, b)))


def test_fft(example):
    for length in (512, 300):
        x, out = normal(3, 2 * length).view(np.complex64), blank(3, 512, dtype=np.complex64)
        example("fft").fft(x, out, (8, 4, 16))
        assert_close(out, np.fft.fft(x.astype(complex), 512))


@with_halves
def test_mixture_of_experts(example, dtype):
    for count, features, inner in ((32, 32, 64), (19, 24, 50)):
        tokens, shares = normal(count, features, dtype=dtype), abs(normal(count, 2))
        gates, ups = normal(2, 5, inner, features, dtype=dtype) / 4
        downs = normal(5, features, inner, dtype=dtype)
        choices = np.array([0, 1, 3, 4])[normal(count, 4).argsort()[:, :2]]  # Expert 2 is idle.
        out = blank(count, features, dtype=dtype)
        example("experts").mixture(tokens, (gates, ups, downs), choices, shares, out, (8, 32, 16))

        tokens, gates, ups, downs = wide(tokens, gates, ups, downs)
        gate, up = (np.einsum("tf,tcif->tci", tokens, w[choices]) for w in (gates, ups))
        hidden = gate / (1 + np.exp(-gate)) * up
        assert_close(out, np.einsum("tc,tci,tcfi->tf", shares, hidden, downs[choices]))


@with_halves
def test_causal_attention(example, dtype):
    for length, features in ((64, 16), (75, 12)):
        inputs = normal(3, 2, 3, length, features, dtype=dtype)
        out = blank(2, 3, length, features, dtype=dtype)
        example("attention").attention(*inputs, out, (32, 16))
        queries, keys, values = wide(*inputs)
        scores = np.where(np.tri(length), queries @ keys.mT / features**0.5, -np.inf)
        assert_close(out, softmax_of(scores) @ values)


@pytest.mark.parametrize(("name", "options"), [("softmax", {}), ("chunked_softmax", {"width": 64})])
def test_softmax(example, name, options):
    for columns in (256, 150):
        x, out = normal(5, columns) - 200, blank(5, columns)  # far below a padding of 0
        getattr(example("softmax"), name)(x, out, **options)
        assert_close(out, softmax_of(*wide(x)))
