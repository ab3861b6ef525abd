"""Arrays behave as NumPy's do, wherever they are. NumPy itself gives the expected values."""

import array
import collections
import copy
import ctypes
import dataclasses
import operator
import pickle
import random

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import kernelcast as kc

BODY = np.dtype([("at", "f4", 2), ("alive", "?"), ("mass", "f8")], align=True)
PACKED = np.dtype([("kind", "u1"), ("inner", [("z", "c8"), ("n", "i2")])])
DTYPES = [*"? i1 i2 i4 i8 u1 u2 u4 u8 f2 f4 f8 c8 c16".split(), BODY, PACKED]


@pytest.fixture(params=["cpu", "auto", pytest.param("opencl", marks=pytest.mark.opencl)])
def put(request):
    """Makes an Array with a NumPy array's elements."""

    def make(values):
        values = np.asarray(values)
        made = kc.Array(values.shape, values.dtype, request.param)
        made[...] = values
        assert made.home == request.param
        return made

    return make


def counting(shape, dtype=float):
    return np.arange(np.prod(shape, dtype=int)).reshape(shape).astype(dtype)


def assert_same(actual, expected):
    assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype)
    assert_array_equal(actual, expected)


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_every_element_type(put, dtype):
    for shape in [(), (0, 3), (3, 4), (2, 1, 2, 2, 1, 3)]:
        host = counting(shape, dtype)
        x = put(host)
        for name in "shape", "dtype", "ndim", "size", "nbytes", "itemsize":
            assert getattr(x, name) == getattr(host, name)
        for same in x, x.copy(), x.T.copy().T, copy.deepcopy(x), pickle.loads(pickle.dumps(x)):
            assert same.home == x.home
            assert_same(np.asarray(same), host)
    assert_same(np.asarray(kc.Array(3, dtype, x.home)), np.zeros(3, dtype))


def draw_key(draw, shape):
    def bound():
        return draw.choice([None, *range(-7, 8)])

    key = [
        draw.randrange(-n, n)
        if draw.random() < 0.3
        else slice(bound(), bound(), draw.choice([None, 1, 2, 3, -1, -2, 1 << 70]))
        for n in shape
    ]
    cut = draw.randrange(len(key) + 1)
    key[cut : draw.randint(cut, len(key))] = [...]
    if key[-1] is ... and draw.random() < 0.7:
        key.pop()
    for _ in range(draw.randrange(3)):
        key.insert(draw.randrange(len(key) + 1), None)
    return tuple(key)


def test_basic_indexing_gives_views(put):
    draw, host = random.Random(0), counting((4, 5, 3), "i4")
    x = put(host)
    for _ in range(300):
        key = draw_key(draw, host.shape)
        assert isinstance(x[key], kc.Array if isinstance(host[key], np.ndarray) else np.int32)
        assert_same(x[key], host[key])
        x[key] = host[key] = draw.randrange(99) + counting(host[key].shape)
        assert_array_equal(x, host)


def test_reshape_makes_a_view_when_numpy_does(put):
    draw, host = random.Random(1), counting((4, 6, 2))
    x = put(host)
    for _ in range(200):
        key = tuple(slice(None, None, draw.choice([1, 1, 2, -1])) for _ in range(3))
        axes, order = draw.choice([(0, 1, 2), (0, 1, 2), (1, 0, 2), (2, 1, 0)]), draw.choice("CF")
        part = host[key].transpose(axes)
        shape = draw.choice([(-1,), (2, -1), (-1, 1, 3), (2, 3, -1), (-1, part.shape[-1])])
        expected = part.reshape(shape, order=order)
        made = x[key].transpose(*axes).reshape(shape, order=order)
        assert_same(made, expected)
        assert (made.base is x) == np.shares_memory(expected, host)


def test_fields_parts_and_other_dtypes_are_views(put):
    bodies, waves = counting(4, BODY), counting((2, 3), "c16")
    x, z = put(bodies), put(waves)
    for records, numbers in (x, z), (bodies, waves):
        records["at"][1:, 1] = 7, 8, 9
        records["mass"] = 0.5
        records[0] = (-1, -2), True, 3
        numbers.imag[0] = 4
        numbers[1].real = -1
        numbers.view("f8")[1, 5] = 6
    assert_array_equal(x, bodies)
    assert_array_equal(z, waves)
    assert_same(z.view("u1"), waves.view("u1"))
    assert x[2] == bodies[2]


def test_assignment_broadcasts_and_casts(put):
    host = np.zeros((2, 3), "i2")
    x = put(host)
    values = [7, -2.9, True, [1, 2, 3], [[4], [5]], range(3), counting((1, 1, 3), ">f8")]
    values += [np.int64(70), array.array("d", [9, 8, 7]), (ctypes.c_int16 * 3)(3, 1, 4)]
    for value in *values, put(counting(3, "i2")), put(counting((2, 1)) + 0.5):
        x[...] = host[...] = value
        assert x.tolist() == host.tolist()
    for a in x, host:
        a[:, ::-1] = a
        a[:, 1:] = a[:, :-1]
        a[0] = 1, 2, 3
        a[a > 1] = -1
        a[[1], [0, 2]] += 5
    assert_array_equal(x, host)
    assert_array_equal(x[x < 0], host[host < 0])
    with pytest.raises(OverflowError):
        x[0] = 1 << 20


def test_a_read_works_as_numpy_s_does(put):
    host = counting((3, 3)) + 1
    x = put(host)
    for name in "add sub mul truediv floordiv mod pow matmul eq ne lt ge".split():
        apply = getattr(operator, name)
        for actual in apply(x[...], x), apply(host, x), apply(x, host):
            assert type(actual) is np.ndarray
            assert_same(actual, apply(host, host))
    for read in (
        lambda a: (
            a.sum(),
            a.mean(),
            a.std(),
            a.max(),
            a.argmin(),
            np.median(a),
            float(a[0, 0, ...]),
        ),
        lambda a: (2 - a, -a, abs(a), np.sqrt(a), a.astype("f4"), a.cumsum(axis=0).reshape(3, 3)),
        lambda a: np.concatenate(collections.deque([a, np.where(a > 4, a, 0), np.stack([a[0]])])),
        lambda a: [*map(list, a), np.shape(a[None]), [5 in a, len(a), bool(a[0, :1])]],
        lambda a: (f"{a[1, 1, ...]:.2f}", str(a)),
    ):
        assert_array_equal(read(x[...]), read(host))
    assert repr(x[0]) == f"Array([1. 2. 3.], dtype=float64, unit='{x.unit}')"


def test_what_writes_in_numpy_writes_the_array(put):
    host = counting((3, 3))
    x = put(host)
    for a in x, host:
        a[...] += 1
        a[0] *= a[1]
        a[2, 2] -= 20
        assert operator.itruediv(a, 2) is a
        assert np.multiply(a, a, out=a) is a
        np.add.at(a, ([0, 0], [1, 1]), 1)
        np.copyto(a[1], [9, 1, 5])
        np.fill_diagonal(a, -3)
        a.sort()
        np.cumsum(a[0], out=a[2])
        a[1, :1].fill(0.25)
    assert_array_equal(x, host)


def test_no_write_is_lost_and_no_pointer_escapes(put):
    x, records = put(counting(4)), put(counting(2, BODY))
    np.asarray(x)[0] = 9
    assert x[0] == 0
    for target, key in (x.ravel(), 0), (np.flip(x), 0), (x.flat, 0), (records[0], "mass"):
        with pytest.raises(ValueError, match="read-only"):
            target[key] = 1
    with pytest.raises(ValueError, match="copy"):
        np.asarray(x, copy=False)
    with pytest.raises(TypeError):
        memoryview(x)
    with pytest.raises(TypeError, match="base"):
        np.shares_memory(x, x[1:])
    assert not any(hasattr(x, name) for name in ("__dlpack__", "__array_interface__", "ctypes"))


def test_copy_fills_the_host_s_arrays_and_spares_their_gaps(put):
    host, bodies = np.zeros((3, 4)), counting(3, BODY)
    kc.copy(host[:, ::2], put(counting(2, "i1") + 1))
    assert host.tolist() == [[1, 0, 2, 0]] * 3
    kc.copy(bodies[["at", "mass"]], put(np.zeros(3, bodies[["at", "mass"]].dtype)))
    assert (bodies["alive"].tolist(), bodies["mass"].tolist()) == ([False, True, True], [0, 0, 0])


def test_bfloat16_rounds_to_even_and_reads_as_float32():
    x = kc.Array(5, "bfloat16")
    x[...] = 1 + 2**-8, 1 + 3 * 2**-8, -3.4e38, np.nan, 0.5
    assert_same(np.asarray(x), np.float32([1, 1 + 2**-6, -np.inf, np.nan, 0.5]))
    twice.execute(1, x[4:])
    assert (x.dtype, x.nbytes, x[4]) == ("bfloat16", 10, 1)


def test_mistakes_are_refused():
    x = kc.Array((2, 3))
    for key in 2, (0, -4), 1 << 70, (0, 0, 0), (..., ...), (None,) * 5, 1.5:
        with pytest.raises(IndexError):
            x[key]
    for mistake in (
        lambda: kc.Array(-1),
        lambda: kc.Array(2.5),
        lambda: kc.Array((1,) * 7),
        lambda: kc.Array((1 << 40, 1 << 40)),
        lambda: kc.Array(1, "U3"),
        lambda: kc.Array(1, [("a", object)]),
        lambda: kc.Array(1, "nothing"),
        lambda: kc.Array(1, unit="gpu0"),
        lambda: kc.Array(1, unit=3),
        lambda: x.reshape(4),
        lambda: x.reshape(-1, -1),
        lambda: x.T.reshape(6, copy=False),
        lambda: x.T.view("u1"),
        lambda: x.transpose(0, 0),
        lambda: x["field"],
        lambda: kc.copy(x, [1, 2]),
        lambda: kc.copy([0], 1),
        lambda: kc.copy(np.broadcast_to(0.0, (2, 3)), x),
        lambda: kc.copy(np.zeros(3, ">f8"), x[0]),
    ):
        with pytest.raises(kc.ArgumentError):
            mistake()
    with pytest.raises(MemoryError):
        kc.Array(1 << 60, "u1", "cpu")


# ---- In kernels ----


@kc.kernel
def twice(a):
    a[kc.global_id(0)] *= 2


Pair = collections.namedtuple("Pair", "bodies waves")


@dataclasses.dataclass
class State:
    pair: Pair
    out: object


@pytest.mark.device
def test_arrays_are_found_wherever_numpy_s_are(run, unit):
    def gather(state):
        i = kc.global_id(0)
        state.out[i, 1] = state.pair.bodies[i].at[1] + state.pair.waves[i].imag * weights[i]

    def compute(place, launch):
        nonlocal weights
        weights = place(counting(8, "i2"))[::-2]
        pair = Pair(place(counting(4, BODY)), place(1j * counting(4, "c8")))
        state = State(pair, place(np.zeros((2, 4))).T)
        launch(state)
        return state.out

    def on_unit(values):
        made = kc.Array(values.shape, values.dtype, unit)
        made[...] = values
        return made

    weights, kernel = None, kc.kernel(gather)
    out = compute(on_unit, lambda state: run(kernel, 4, state))
    assert out.tolist() == [[0, i + i * (7 - 2 * i)] for i in range(4)]
    assert_array_equal(out, compute(np.asarray, lambda state: kernel.execute(4, state, unit="vm")))


def test_a_plan_serves_only_arrays_of_its_layout():
    kernel = kc.kernel(twice)
    for dtype, count in ("f4", 1), ("i4", 2), ("f4", 2):
        x = kc.adapt("auto", np.ones(3, dtype))
        kernel.execute(2, x[1:])
        assert (x.tolist(), kernel.specialisations) == ([1, 2, 2], count)
    kc.load(twice.bytecode(x)).execute(3, x)
    assert x.tolist() == [2, 4, 4]
    with pytest.raises(IndexError, match="index 1 "):
        kernel.execute(2, x[2:])


@pytest.mark.opencl
def test_a_chain_of_launches_moves_nothing():
    x = kc.adapt("opencl", np.ones(1000))[::-1]
    reports = [twice.execute(1000, x, passes=2) for _ in range(3)]
    assert {(r.unit, r.bytes_to_device, r.bytes_to_host) for r in reports} == {(x.unit, 0, 0)}
    assert reports[0].compile_time > reports[2].compile_time
    twice.execute(1000, x, unit="vm")
    assert x.unit == "opencl"
    assert (x == 128).all()


def test_a_report_is_never_changed_by_a_later_launch():
    a = np.ones(100)
    twice.execute(100, a, unit="vm")
    first = twice.execute(100, a, unit="vm")
    shown = repr(first)
    later = [twice.execute(n, a, unit="vm").interpreted for n in (1, 2, 3)]
    assert (repr(first), later) == (shown, [1, 2, 3])
    assert repr(pickle.loads(pickle.dumps(first))) == shown
    assert "run_time=" in shown
    assert first.run_time > 0
    assert (first.bytes_to_device, first.bytes_to_host, first.transfer_time) == (0, 0, 0)
