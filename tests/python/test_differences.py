"""Each way in which a kernel is meant to differ from Python, and the rules that it keeps."""

import math

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import kernelcast as kc


@pytest.fixture
def value_of(run):
    """What a function gives in a kernel, with each NumPy scalar read from an array."""

    def call(function, x, y, dtype=np.float64, **options):
        @kc.kernel(**options)
        def apply(xs, ys, out):
            out[0] = function(xs[0], ys[0])

        out = np.zeros(1, dtype)
        run(apply, 1, np.array([x]), np.array([y]), out)
        return out[0].item()

    return call


def multiply(x, y):
    return x * y


def test_python_ints_are_64_bits(value_of):
    assert value_of(lambda x, y: x * y // 4, 2**62, 2, np.int64) == -(2**61)


@pytest.mark.parametrize("kind", [np.int8, np.int16, np.int32, np.uint8, np.uint16])
def test_small_integers_are_read_as_python_ints(value_of, kind):
    top = np.iinfo(kind).max
    assert value_of(lambda x, y: 1 - x * y, kind(top), kind(top), np.int64) == 1 - top * top


@pytest.mark.parametrize("kind", [np.uint32, np.uint64])
def test_wide_unsigned_integers_wrap(value_of, kind):
    top = np.iinfo(kind).max
    assert value_of(multiply, kind(top), kind(top)) == 1


def test_a_hash_takes_constants_above_63_bits(value_of):
    def mix(x, y):
        x = (x + 0x9E3779B97F4A7C15) * y
        return (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9

    x, y = np.uint64(12345), np.uint64(77)
    with np.errstate(over="ignore"):
        assert value_of(mix, x, y, np.uint64) == mix(x, y)


def test_casts_and_stores_wrap(value_of):
    assert value_of(lambda x, y: np.uint8(x) + np.int8(y), 300, 200) == 44 - 56
    assert value_of(lambda x, y: np.uint8(300) + np.uint32(-1), 0, 0) == 43
    assert value_of(multiply, 100, 3, np.uint8) == 44
    assert value_of(multiply, -1, 1, np.uint32) == 2**32 - 1


def accumulate(x, count):
    s = 0.0
    for _ in range(count):
        s += x
    return s


def test_a_merge_never_narrows(value_of):
    tenth = np.float32(0.1)
    assert value_of(accumulate, tenth, 1000) == accumulate(float(tenth), 1000)
    assert value_of(lambda x, y: x if y else 0.1, tenth, 0) == 0.1
    assert value_of(lambda x, y: x if y else -1, np.uint32(5), 0) == -1
    assert value_of(lambda x, y: x if y else 2**40, np.uint32(5), 0) == 2**40
    assert value_of(lambda x, y: 1 if y else 0.5, 0, 0) == 0.5


def test_a_merge_is_f32_under_fast_math(value_of):
    total = value_of(accumulate, np.float32(0.1), 1000, fastmath=True)
    assert total == float(np.float32(total)) == pytest.approx(100, rel=1e-4)


def test_float_gives_f64(value_of):
    x = np.float32(0.1)
    assert value_of(lambda x, y: float(x) / 3, x, 0) == float(x) / 3


def test_math_keeps_f32(value_of):
    assert value_of(lambda x, y: math.sqrt(x), np.float32(2), 0) == float(np.sqrt(np.float32(2)))


def test_float_operations_do_not_raise(run):
    @kc.kernel
    def extremes(zero, out):
        out[0], out[1], out[2] = 1.0 / zero, math.log(zero), math.sqrt(zero - 1)
        out[3], out[4], out[5] = math.exp(zero + 1000), (zero + 10) ** 400, 1.0 % zero
        out[6], out[7] = 1.0 / 0.0, math.sqrt(-1.0)

    out = np.zeros(8)
    run(extremes, 1, 0.0, out)
    assert_array_equal(out, [np.inf, -np.inf, np.nan, np.inf, np.inf, np.nan, np.inf, np.nan])


@pytest.mark.parametrize("place", [0, 50, 99])
def test_atomic_min_and_max_keep_a_nan(run, place):
    @kc.kernel
    def bounds(a, out):
        kc.atomic_min(out, 0, a[kc.global_id(0)])
        kc.atomic_max(out, 1, a[kc.global_id(0)])

    a, out = np.arange(100.0), np.zeros(2)
    a[place] = np.nan
    run(bounds, 100, a, out)
    assert np.isnan(out).all()


def test_an_update_rounds_once_as_python_does(run):
    def update(singles, ints, x):
        singles[0] += x[0]
        ints[0] -= x[1]

    x = np.array([2.0**-24 + 2.0**-50, 0.5])
    actual, expected = ((np.ones(1, np.float32), np.array([5])) for _ in range(2))
    update(*expected, x)
    run(kc.kernel(update), 1, *actual, x)
    assert_array_equal(actual, expected)


def test_inverting_a_bool_is_not(value_of):
    assert value_of(lambda x, y: ~(x < y), 1, 2) == 0
    assert value_of(lambda x, y: ~(x < y), 2, 1) == 1


@pytest.mark.parametrize(("x", "error"), [(math.nan, ValueError), (math.inf, OverflowError)])
@pytest.mark.parametrize("function", [int, round, math.floor])
def test_no_int_holds_nan_or_infinity(value_of, function, x, error):
    with pytest.raises(error) as caught:
        value_of(lambda x, y: function(x), x, 0)
    assert isinstance(caught.value, kc.Error)


@pytest.mark.parametrize("y", [-1, 2**32])
def test_an_int_must_fit_the_type_it_adapts_to(value_of, y):
    with pytest.raises(OverflowError) as caught:
        value_of(multiply, np.uint32(1), y)
    assert isinstance(caught.value, kc.Error)
    with pytest.raises(kc.Error, match=r"uint32|u32"):
        value_of(lambda x, _: x + y, np.uint32(1), 0)
