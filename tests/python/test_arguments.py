"""Every kind of argument, and the refusal of the rest before anything runs."""

import array
import collections
import ctypes
import dataclasses
import sys
import weakref

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from oracle import DTYPES

import kernelcast as kc


@kc.kernel
def copy(source, target):
    i = kc.global_id(0)
    target[i] = source[i]


@kc.kernel
def copy_2d(source, target):
    i, j = kc.global_id(0), kc.global_id(1)
    target[i, j] = source[i, j]


@kc.kernel
def fill(target, value):
    target[kc.global_id(0)] = value


class OnlyDLPack:
    def __init__(self, wrapped):
        self.wrapped = wrapped

    def __dlpack__(self, **options):
        return self.wrapped.__dlpack__(**options)

    def __dlpack_device__(self):
        return self.wrapped.__dlpack_device__()


class OnlyOldDLPack(OnlyDLPack):
    def __dlpack__(self, stream=None):
        return self.wrapped.__dlpack__()


VIEWS = [
    lambda a: a[:3, :4],
    lambda a: a.T[:3, :4],
    lambda a: a[::-1, ::-1][:3, :4],
    lambda a: a[1::3, ::-2],
    lambda a: a.reshape(4, 8, 2)[1:, :4, 1],
    lambda a: a.reshape(-1).view("u1")[1:49].view("f4").reshape(3, 4),
]


@pytest.mark.device
def test_views_of_any_strides(run):
    for read in [*VIEWS, lambda a: np.broadcast_to(a[0, :4], (3, 4))]:
        for write in VIEWS:
            source = read(np.arange(64, dtype=np.float32).reshape(8, 8))
            actual, expected = np.ones((2, 8, 8), np.float32)
            run(copy_2d, (3, 4), source, write(actual))
            write(expected)[...] = source
            assert actual.tobytes() == expected.tobytes()


@pytest.mark.parametrize("wrap", [np.asarray, memoryview, OnlyDLPack, OnlyOldDLPack])
def test_every_dtype_by_every_protocol(run, wrap):
    for name in [*DTYPES, "float16", "longlong"]:
        source = (np.arange(10) % 3).astype(getattr(np, name))
        target = np.zeros_like(source)
        run(copy, 5, wrap(source[::2]), wrap(target[::-2]))
        assert_array_equal(target[::-2], source[::2])
        assert not target[::2].any()


def test_arrays_of_the_standard_library(run):
    targets = [array.array(code, [0, 0, 0]) for code in "bBhHiIlLqQfd"]
    targets += [bytearray(3), memoryview(bytearray(12)).cast("i"), (ctypes.c_double * 3)()]
    for target in targets:
        run(copy, 3, b"\x01\x02\x7f", target)
        assert list(target) == [1, 2, 127]


def test_float16_is_stored_with_one_rounding(run):
    source = np.array([0.1, 1 + 2.0**-11 + 2.0**-40, 65504, 1e-7, -np.inf])
    target = np.zeros(5, np.float16)
    run(copy, 5, source, target)
    assert_array_equal(target, source.astype(np.float16))


def test_six_dimensions(run):
    @kc.kernel
    def corner(a, out):
        out[0] = a[1, 0, 2, 1, 0, -1] + a[1][0, 2][1][0, 0]

    a, out = np.arange(144).reshape(2, 1, 3, 2, 3, 4), np.zeros(1)
    run(corner, 1, a, out)
    assert out[0] == a[1, 0, 2, 1, 0, -1] + a[1, 0, 2, 1, 0, 0]


def test_scalars_of_every_type(run):
    values = [3, -(2**63), 2.5, True, 1 - 2j, np.float16(0.1), np.array(7), np.array(0.1, "f4")]
    values += [np.array(2.7).astype(getattr(np, name))[()] for name in DTYPES]
    out = np.zeros(1, complex)
    for value in values:
        run(fill, 1, out, value)
        assert out[0] == value


def test_python_numbers_adapt_and_numpy_scalars_do_not(run):
    @kc.kernel
    def scale(a, factor, out):
        out[0] = a[0] * factor

    a, out = np.float32([3.3]), np.zeros(1)
    for factor in (0.1, np.float64(0.1), np.float32(0.1), 7, 0.1):
        run(scale, 1, a, factor, out)
        assert out[0] == float(a[0] * factor)


def test_a_zero_dimensional_array_as_an_output(run):
    @kc.kernel
    def count(total):
        total[()] += 1

    total = np.array(5)
    run(count, 100, total)
    assert total == 105


def test_none_strings_functions_types_and_defaults(run):
    @kc.kernel
    def flexible(out, bias=None, mode="add", function=abs, kind=np.float64, factor=2):
        value = kind(function(-2.5)) * factor
        if bias is not None:
            value = value + bias[0] if mode == "add" else value - bias[0]
        out[0] = value

    out, bias = np.zeros(1), np.ones(1)
    for arguments, expected in [
        ((), 5),
        ((bias,), 6),
        ((bias, "subtract"), 4),
        ((None, "add", lambda v: v + 1), -3),
        ((None, "add", abs, np.int32, 10), 20),
    ]:
        run(flexible, 1, out, *arguments)
        assert out[0] == expected


FIELDS = [("alive", "?"), ("position", "f4", 3), ("mass", "f8"), ("tag", [("id", "i2")])]


@kc.kernel
def age(particles):
    p = particles[kc.global_id(0)]
    if p.alive:
        p.position[1] += p["mass"]
        particles["mass"][kc.global_id(0)] = p.tag.id
        p.alive = False


@pytest.mark.device
@pytest.mark.parametrize("align", [False, True])
def test_record_arrays(run, align):
    actual = np.zeros(6, np.dtype(FIELDS, align=align))
    actual["alive"][:3], actual["mass"], actual["tag"]["id"] = True, 1.5, np.arange(6)
    expected = actual.copy()
    changed = expected[:3:2]
    changed["position"][:, 1], changed["mass"], changed["alive"] = 1.5, [0, 2], False
    run(age, 3, actual[::2].view(np.recarray) if align else actual[::2])
    assert_array_equal(actual, expected)


def test_copying_whole_records(run):
    source = np.zeros(3, FIELDS)
    source["position"], source["mass"] = np.arange(9).reshape(3, 3), [4, 5, 6]
    target = np.zeros_like(source)
    run(copy, 3, source[::-1], target)
    assert_array_equal(target, source[::-1])


def test_records_that_differ_only_in_their_layout(run):
    @kc.kernel
    def mark(records):
        records[0].x = 1

    for fields in ([("x", "f4"), ("y", "f4")], [("y", "f4"), ("x", "f4")], [("x", "i8")]):
        records = np.zeros(1, fields)
        run(mark, 1, records)
        assert records[0].item() == tuple(name == "x" for name, _ in fields)
    records = np.zeros(1, [("name", "U3"), ("x", "f8"), ("z", "f8")])
    run(mark, 1, records[["x"]])
    run(mark, 1, records)
    assert records.tolist() == [("", 1, 0)]


Line = collections.namedtuple("Line", "slope intercept")


@dataclasses.dataclass(slots=True)
class Problem:
    line: Line
    x: np.ndarray
    y: np.ndarray
    title: str = "unused"


def test_named_tuples_and_dataclasses(run):
    @kc.kernel
    def evaluate(problem, shift):
        i = kc.global_id(0)
        slope, _ = problem.line
        problem.y[i] = slope * problem.x[i] + problem.line.intercept + shift[0][i] * shift[1]

    problem = Problem(Line(2, 0.5), np.arange(3.0), np.zeros(3))
    run(evaluate, 3, problem, (np.ones(3), 10))
    assert problem.y.tolist() == [10.5, 12.5, 14.5]
    problem.line, problem.y = Line(0.5, 1), np.zeros(3, np.float32)
    run(evaluate, 3, problem, (np.ones(3), 0))
    assert problem.y.tolist() == [1, 1.5, 2]


class Decay:
    floor = 0

    def __init__(self, rate):
        self.rate, self.values, self.notes = rate, np.full(2, 8.0), {"not": "for kernels"}

    @property
    def kept(self):
        return 1 - self.rate

    def next(self, value):
        return value * self.kept + self.floor

    @kc.kernel
    def step(self):
        i = kc.global_id(0)
        self.values[i] = self.next(self.values[i])


class Growth(Decay):
    def next(self, value):
        return value + self.rate


def test_methods(run):
    first, second, third = Decay(0.5), Decay(0.25), Growth(0.5)
    for model in (first, second, third):
        run(model.step, 2)
    first.rate, first.floor = 0.75, 10
    run(first.step, 1)
    assert [m.values.tolist() for m in (first, second, third)] == [[11, 4], [6, 6], [8.5, 8.5]]


@pytest.mark.parametrize("wrap", [np.asarray, OnlyDLPack])
def test_a_launch_keeps_no_reference(run, wrap):
    @kc.kernel
    def overrun(a, k):
        a[k] = 1

    a = np.zeros(4)
    run(overrun, 1, wrap(a), 0)
    with pytest.raises(IndexError):
        run(overrun, 1, wrap(a), 4)
    watcher = weakref.ref(a)
    del a
    assert watcher() is None


def test_a_buffer_is_released_after_a_refusal():
    source = bytearray(4)
    before = sys.getrefcount(source)
    with pytest.raises(kc.Error):
        copy.execute(4, source, b"read")
    source.extend(b"resizing fails while a buffer is held")
    assert sys.getrefcount(source) == before


def read_only():
    a = np.zeros(4)
    a.flags.writeable = False
    return a


@pytest.mark.parametrize(
    ("bad", "words"),
    [
        ([0.0] * 4, "list"),
        (read_only(), "read-only"),
        (OnlyDLPack(read_only()), "read-only"),
        (bytes(4), "read-only"),
        (np.broadcast_to(0.0, 4), "read-only"),
        (np.zeros(4, object), "object"),
        (np.zeros(4, "U3"), "U3|str"),
        (np.zeros(4, "M8[s]"), "datetime"),
        (np.zeros(4, np.longdouble), "float128|longdouble"),
        (np.zeros(4, ">f8"), "byte order|endian"),
        (np.zeros((1,) * 7), "dimensions"),
        ({}, "dict"),
        (None, "None"),
    ],
)
def test_a_bad_output_is_refused_before_anything_runs(bad, words):
    @kc.kernel
    def two_outputs(first, second):
        first[0] = 1
        second[0] = 1

    first = np.zeros(4)
    for _ in ("before the first good launch", "and after"):
        first[0] = 0
        with pytest.raises(kc.Error, match=words) as caught:
            two_outputs.execute(1, first, bad)
        assert "second" in str(caught.value)
        assert first[0] == 0
        two_outputs.execute(1, first, np.zeros(4))


@pytest.mark.parametrize("count", [0, 1, 3])
def test_the_wrong_number_of_arguments(count):
    with pytest.raises(TypeError, match="copy"):
        copy.execute(1, *[np.zeros(1)] * count)


def test_an_int_beyond_64_bits_is_refused():
    out = np.zeros(1)
    fill.execute(1, out, 1)
    with pytest.raises(kc.Error, match="value"):
        fill.execute(1, out, 2**64 + 5)
    assert out[0] == 1


@pytest.mark.parametrize("size", [-1, 2.5, "4", None, (), (1, 1, 1, 1), (2, -1), 2**70])
def test_a_bad_range(size):
    with pytest.raises(kc.Error, match="range"):
        fill.execute(size, np.zeros(4), 1)


@pytest.mark.parametrize("size", [np.int32(3), (3,), (np.int64(3), 1), kc.Range(3), kc.Range((3,))])
def test_the_forms_of_a_range(size):
    out = np.zeros(4)
    fill.execute(size, out, 1)
    assert out.tolist() == [1, 1, 1, 0]
