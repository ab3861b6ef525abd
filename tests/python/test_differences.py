"""Each way in which a kernel is meant to differ from Python, and the rules that it keeps."""

import math
from types import SimpleNamespace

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


def least_from_huge(x):
    least = 10**30
    for k in range(3):
        least = min(least, x + k)
    return least


@pytest.mark.parametrize(
    "function",
    [
        lambda x, y: x / 2**64,
        lambda x, y: x / (1 << 70),
        lambda x, y: y * 10**20,
        lambda x, y: y * -(6 * 10**23),
        lambda x, y: float(2**64) + math.sqrt(10**40),
        lambda x, y: (x % 2**64) >> 40,
        lambda x, y: (x & (2**64 - 1)) / 2**64,
        lambda x, y: (-(2**64) < x < 2**64) + 2 * (x + 5 == 2**64) + 4 * (y < 10**30),
        lambda x, y: min(x, 2**63 - 1),
        lambda x, y: min(10**20, x),
        lambda x, y: min(1 << 63, x) + min(-7, 2**64 - 1) + min(np.uint64(3), x),
        lambda x, y: max(x, 1 << 63) // 2**62 + max(np.uint64(3), x),
        lambda x, y: x if y < 0 else 2**64,
        lambda x, y: least_from_huge(x),
        lambda x, y: (lambda n: (abs(n) + 2 * int(n) + 4 * round(n)) * y * bool(n))(-(2**70)),
        lambda x, y: (x & (2**64 - 1)) - 2**64,
        lambda x, y: (x & (2**64 - 1)) // 2**40 - 2**30,
    ],
)
def test_constants_may_outgrow_64_bits(value_of, function):
    assert value_of(function, -5, 0.75) == function(-5, 0.75)


def test_a_constant_beyond_64_bits_is_no_integer_operand(value_of):
    with pytest.raises(kc.CompileError, match="beyond 64 bits"):
        value_of(lambda x, y: x // 10**20, 1, 0)
    with pytest.raises(kc.CompileError, match="write it as a float"):
        value_of(lambda x, y: x * 10**20 * y, 1, 0.5)
    with pytest.raises(OverflowError):
        value_of(lambda x, y: x + 2**64, np.uint64(1), 0)


@pytest.mark.parametrize("n", [3, 7, -2, 16])
def test_a_small_power_of_an_f32_rounds_once(run, define, n):
    source = f"""
        import kernelcast as kc
        def power(a, out):
            out[kc.global_id(0)] = a[kc.global_id(0)] ** {n}
    """
    power = kc.kernel(define(source).power)
    a = np.float32([0, -0.0, np.inf, 1e30, -1e-30, *np.random.default_rng(3).normal(size=200)])
    out = np.zeros(len(a))
    run(power, len(a), a, out)
    with np.errstate(all="ignore"):
        assert_array_equal(out, (a.astype(np.float64) ** n).astype(np.float32))
    assert "pow" not in power.opencl(a, out).replace("power", "")


def test_numpy_sums_and_multiplies_uint32_in_64_bits(run):
    def totals(a, out):
        out[0], out[1], out[2] = a.sum(), np.prod(a), sum(a)

    a, out = np.uint32([2**32 - 1, 2**31]), np.zeros(3, np.uint64)
    run(kc.kernel(totals), 1, a, out)
    assert list(out) == [a.sum(), a.prod(), 2**31 - 1]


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


def test_a_formatted_string_cannot_be_compared(value_of):
    with pytest.raises(kc.CompileError, match="not compare it"):
        value_of(lambda x, y: f"a{x}" == "a1", 1, 0)


def test_a_merged_uint32_is_a_python_int(value_of):
    assert value_of(lambda x, y: (x if y else 7) << 16, np.uint32(2**31), 1) == 2**47


def test_halves_are_computed_as_f32(value_of):
    assert value_of(lambda x, y: x + y, np.float16(2048), np.float16(1)) == 2049


def test_floor_of_a_uint64_is_exact(value_of):
    assert value_of(lambda x, y: math.floor(x), np.uint64(2**60 + 1), 0, np.int64) == 2**60 + 1


def test_a_negative_exponent_must_be_known(value_of):
    assert value_of(lambda x, y: x**-1, 2, 0) == 0.5
    with pytest.raises(ValueError, match="make the base a float"):
        value_of(lambda x, y: x**y, 2, -1)


def test_an_update_reads_its_element_last(run):
    def overwrite(a):
        a[0] = 5
        return 1

    def update(a):
        a[0] += overwrite(a)

    a = np.zeros(1)
    run(kc.kernel(update), 1, a)
    assert a[0] == 6


def test_an_iterator_starts_again(value_of):
    def twice(x, y):
        pairs = zip((x, y), (y, x), strict=True)
        return sum(p for p, _ in pairs) + sum(q for _, q in pairs)

    assert value_of(twice, 1, 2) == 6


def test_a_property_is_read_before_the_launch(run):
    class Holder:
        a = np.ones(2)

        @property
        def first(self):
            return self.a[0]

    def overwrite(holder):
        holder.a[0] = 5
        holder.a[1] = holder.first

    run(kc.kernel(overwrite), 1, Holder())
    assert list(Holder.a) == [5, 1]


def test_a_complex_number_prints_both_parts_as_floats(run, capsys):
    def show(z):
        print(z)

    run(kc.kernel(show), 1, 1 - 3j)
    assert capsys.readouterr().out == "(1.0-3.0j)\n"


def test_objects_are_neither_compared_nor_tested_blindly(value_of):
    one, other, empty = SimpleNamespace(x=1), SimpleNamespace(x=1), {}
    assert value_of(lambda x, y: one.x if one and one is not None else 0, 0, 0) == 1
    with pytest.raises(kc.CompileError, match="cannot compare"):
        value_of(lambda x, y: one == other, 0, 0)
    with pytest.raises(kc.CompileError, match="whether this dict is true"):
        value_of(lambda x, y: x if empty else y, 0, 0)


def test_a_field_does_not_hide_the_size_of_its_array(value_of):
    grains = np.array([(0.5,), (0.25,)], [("size", "f8")])
    assert value_of(lambda x, y: grains.size + grains[0].size + grains["size"][1], 0, 0) == 2.75
