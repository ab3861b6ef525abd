"""Units, the walks over structures, and contexts."""

import array
import collections
import copy
import dataclasses
import pickle
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import kernelcast as kc

Pair = collections.namedtuple("Pair", "left right")


@dataclasses.dataclass(frozen=True, slots=True)
class Frozen:
    given: object
    derived: object = dataclasses.field(init=False)
    unset: object = dataclasses.field(init=False)

    def __post_init__(self):
        object.__setattr__(self, "derived", self.given * 2)


@dataclasses.dataclass
class Node:
    value: object
    next: object = None


class Foreign:
    def __dlpack__(self):
        raise AssertionError

    def __dlpack_device__(self):
        return 2, 0


def test_units_describe_themselves():
    for unit in *kc.units()[:2], kc.Unit("cpu"), kc.unit_of(np.ones(1)):
        assert (unit.name, unit.kind, unit.available, unit.gpu) == (str(unit), "cpu", True, False)
        assert 0 < unit.free_memory <= unit.total_memory
        assert unit.model
        assert {unit: 1}[unit.name] == 1
        assert pickle.loads(pickle.dumps(unit)) == unit
    absent = kc.Unit("opencl:99")
    assert (absent.available, absent.free_memory) == (False, 0)
    assert absent != "opencl"
    assert pickle.loads(pickle.dumps(kc.MIXED)) is kc.MIXED


@pytest.mark.opencl
def test_a_device_s_free_memory_follows_its_arrays():
    unit = kc.Context("opencl").unit
    assert unit == "opencl" == kc.Unit("opencl") == unit
    assert unit in kc.units()
    assert unit.name.startswith("opencl:")
    before = unit.free_memory
    view = kc.Array(1 << 24, "u1", unit)[:1]
    during = unit.free_memory
    del view
    assert during <= before - (1 << 24) <= unit.free_memory - (1 << 24)


def test_units_merge():
    for units, merged in [
        ((), kc.INDEPENDENT),
        (("vm", kc.INDEPENDENT, "vm"), "vm"),
        (("vm", "jit", "cpu"), "cpu"),
        (("auto", "opencl:1"), "opencl:1"),
        (("opencl:0", "opencl:1"), kc.MIXED),
        ((kc.MIXED, "cpu"), kc.MIXED),
        ((kc.MIXED, kc.UNKNOWN), kc.UNKNOWN),
    ]:
        assert kc.merge_units(*units) == kc.merge_units(*reversed(units)) == merged


def test_unit_of():
    assert kc.unit_of((1, [2.0, None], {"a": "text"}, np.float32(1), b"x", Node)) is kc.INDEPENDENT
    for data in np.ones(1), array.array("f"), kc.Array(1), kc.Context("cpu"), Frozen(np.ones(1)):
        assert kc.unit_of(data) == kc.unit_of([{"k": Pair(3, data)}]) == "cpu"
    assert kc.unit_of([np.ones(1), Foreign()]) is kc.UNKNOWN


@pytest.mark.parametrize("target", ["auto", pytest.param("opencl", marks=pytest.mark.opencl)])
def test_adapt_keeps_a_structure_s_form(target):
    a, other = np.arange(3.0), [1, "text", np.int8(2)]
    data = collections.defaultdict(list, pair=Pair(a, other), frozen=Frozen(a), node=Node(a[::-1]))
    data["node"].next = data["loop"] = (data, [data["node"]])
    moved = kc.adapt(target, data)
    assert (type(moved), moved.default_factory, list(moved)) == (type(data), list, list(data))
    assert moved["pair"].left is moved["frozen"].given
    assert moved["pair"].right is other
    assert moved["frozen"].derived.home == target
    assert not hasattr(moved["frozen"], "unset")
    assert moved["node"].next is moved["loop"]
    assert moved["loop"][0] is moved
    assert moved["loop"][1][0] is moved["node"]
    assert moved["node"].value.tolist() == [2, 1, 0]
    assert data["pair"].left is a
    assert kc.adapt(target, moved) is moved
    assert kc.adapt("vm", data) is data


def test_a_long_chain_is_walked():
    chain = np.ones(1)
    for _ in range(5000):
        chain = Node(0, chain)
    chain = kc.adapt("auto", chain)
    while isinstance(chain, Node):
        chain = chain.next
    assert isinstance(chain, kc.Array)


@pytest.mark.opencl
def test_data_goes_to_a_device_and_back():
    host = {"a": np.arange(4, dtype=">i4"), "b": array.array("f", [1.5])}
    there = kc.adapt(kc.Context("opencl"), host)
    assert kc.unit_of(there) == "opencl"
    assert kc.unit_of([there, host]) is kc.MIXED
    assert kc.context_of([there, host]) is None
    assert kc.context_of(there).unit == "opencl"
    back = kc.adapt("cpu", there)
    assert [(type(x), x.tolist()) for x in back.values()] == [
        (np.ndarray, [0, 1, 2, 3]),
        (np.ndarray, [1.5]),
    ]
    inner_unit, result = kc.on_unit("opencl", lambda a: (kc.unit_of(a), a[1:]))(a=host["a"])
    assert (inner_unit, type(result), result.tolist()) == ("opencl", np.ndarray, [1, 2, 3])


def test_what_cannot_move_is_refused():
    for data in np.array(["a"]), np.ma.masked_equal([1, 2], 1), Foreign(), np.ones((1,) * 7):
        with pytest.raises(kc.ArgumentError):
            kc.adapt("auto", [data])
    for name in "nowhere", "opencl:99", kc.MIXED:
        for use in lambda unit: kc.adapt(unit, 1), kc.Context:
            with pytest.raises(kc.UnitError):
                use(name)
    with pytest.raises(kc.ArgumentError, match="the unit must be a name"):
        kc.adapt(np.ones(3), "cpu")


def test_the_types_of_a_structure():
    record = np.zeros(1, [("a", "f2", 2), ("b", "i1"), ("name", "S3")])
    for data, real, precision in [
        ((None, "text"), bool, None),
        ([np.ones(1, "u1"), 3], "u1", None),
        ({"x": kc.Array(1, "c8"), "dt": 0.1}, "f4", "f4"),
        (Node(record, np.int64(1)), "f8", "f2"),
        ((1, 2j), "f8", "f8"),
        ((kc.Context(dtype="f4"), np.float16), "f4", "f4"),
    ]:
        assert kc.real_type_of(data) == real
        assert str(kc.precision_of(data)) == str(precision and np.dtype(precision))
    context = kc.context_of([np.ones(1, "f4"), np.arange(2)], seed=5)
    assert (context.unit, context.dtype, context.seed) == ("cpu", np.float32, 5)
    assert kc.context_of(context) is context
    assert kc.context_of(1.5) is kc.context_of(np.arange(2)) is None


# ---- Contexts ----


def test_a_context_makes_arrays_of_any_shape():
    context = kc.Context("cpu", dtype=np.float32)
    for make in context.empty, context.zeros, context.rand, context.randn, context.randexp:
        for shape, expected in ((3,), (3,)), (((2, 0),), (2, 0)), ((2, 3), (2, 3)), (((),), ()):
            x = make(*shape)
            assert (x.shape, x.dtype, x.unit) == (expected, np.float32, "cpu")
        assert make(shape=1, dtype=float).dtype == np.float64
    assert context.zeros(2, dtype=complex).tolist() == [0, 0]
    assert isinstance(context.rand(), np.float32)
    assert kc.Context().dtype == np.float64
    assert kc.Context().seed != kc.Context().seed


@pytest.mark.device
def test_a_context_draws_what_kernels_do(unit):
    @kc.kernel
    def draw(out):
        out[kc.global_id(0)] = kc.random(context.seed, kc.global_id(0))

    expected, context = np.zeros(12), kc.Context(unit, seed=2**64 - 1)
    draw.execute(12, expected, unit="vm")
    assert_array_equal([*context.rand(5), context.rand(), *context.rand(2, 3).flat], expected)


def test_the_distributions_have_their_moments():
    context = kc.Context(seed=1)
    for draw, moments in (
        (context.rand, (0.5, 1 / 12)),
        (context.randn, (0, 1)),
        (context.randexp, (1, 1)),
    ):
        x = draw(100_000)
        assert_allclose((x.mean(), x.var()), moments, atol=0.03)


def test_a_context_keeps_its_place():
    context = kc.Context("cpu", "f4", seed=7)
    context.rand(3)
    others = copy.copy(context), copy.deepcopy(context), pickle.loads(pickle.dumps(context))
    expected = np.asarray(context.randn(2, 2))
    outs = None, kc.Array((2, 2), "f4").T, np.zeros((2, 2), "f4")
    for other, out in zip(others, outs, strict=True):
        assert other.counter == 3
        assert_array_equal(other.randn(2, 2) if out is None else other.randn(out=out), expected)
    assert context.astype(float).rand(2).dtype == np.float64
    assert context.counter == 9
    context.counter = 3
    assert_array_equal(context.randn(2, 2), expected)


def test_a_context_refuses_mistakes():
    context = kc.Context()
    for mistake in (
        lambda: kc.Context(seed=-1),
        lambda: kc.Context(seed=1 << 64),
        lambda: kc.Context(seed=0.5),
        lambda: kc.Context(dtype=str),
        lambda: kc.Context(dtype=int).rand(2),
        lambda: context.randn(2, dtype=complex),
        lambda: context.rand(-1),
        lambda: context.rand(2, out=np.zeros(2)),
        lambda: context.rand(out=[0.0]),
    ):
        with pytest.raises(kc.ArgumentError):
            mistake()
    assert context.counter == 0


def test_numpy_is_optional_and_is_not_imported_early():
    source = """if True:
        import array, pickle, sys
        import kernelcast as kc
        assert not {"numpy", "kernelcast._arrays", "kernelcast._queues"} & set(sys.modules)
        sys.modules["numpy"] = None
        x = kc.Context(dtype="int16").zeros(2, 3)
        x[...] = [[1.5], [2]]
        x[0, 1:] = kc.adapt("auto", array.array("d", [7, 8]))
        z, half = kc.Array(2, complex), kc.Array(2, "bfloat16")
        z[1], half[...] = 1 + 2j, (1 + 3 * 2**-8, 1e300)
        print(pickle.loads(pickle.dumps(x.T)).tolist(), x[1, 0], x.dtype, list(z), half)
    """
    done = subprocess.run([sys.executable, "-c", source], capture_output=True, text=True)
    expected = "[[1, 2], [7, 2], [8, 2]] 2 int16 [0j, (1+2j)] [1.015625, inf]\n"
    assert done.stdout == expected, done.stderr
