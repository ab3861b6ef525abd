"""When a kernel is compiled again, and that launches and kernels give back all that they take."""

import array
import ctypes
import gc
import sys
import weakref

import numpy as np
import pytest

import kernelcast as kc


def store(out, value):
    out[0] = value


def test_only_a_new_type_or_form_of_call_makes_a_plan():
    kernel, out = kc.kernel(store), np.zeros(4)
    counts = []
    for target, value in [(out, 1), (out[::2], 2), (out, 2.5), (out, 3), (out, 1 << 63), (out, 4)]:
        kernel.execute(1, target, value, unit="vm")
        assert out[0] == value
        counts.append(kernel.specialisations)
    assert counts == [1, 1, 2, 2, 3, 3]
    kernel.execute(1, out, 5, passes=2)
    assert kernel.specialisations == 3


def test_a_fresh_closure_of_the_same_code_shares_a_plan():
    @kc.kernel
    def apply(out, f):
        out[0] = f()

    out = np.zeros(1)
    for value in range(3):
        apply.execute(1, out, (lambda n: lambda: n)(value))
        assert out[0] == value
    assert apply.specialisations == 1


def test_closures_that_were_one_function_may_become_two():
    @kc.kernel
    def pair(out, f, g):
        out[0], out[1] = f(), g()

    one, two = ((lambda n: lambda: n)(value) for value in (1, 2))
    out = np.zeros(2)
    pair.execute(1, out, one, one)
    pair.execute(1, out, one, two)
    assert list(out) == [1, 2]


def test_plans_are_bounded():
    @kc.kernel
    def measure(out, n):
        out[0] = len(kc.private(n, np.int8))

    out = np.zeros(1)
    for n in range(1, 80):
        measure.execute(1, out, n, unit="vm")
        assert out[0] == n
    assert measure.specialisations == 64


def test_a_value_that_never_settles_is_an_error():
    class Restless:
        count = 0

        @property
        def values(self):
            self.count += 1
            return (0,) * self.count

    @kc.kernel
    def first(out, source):
        out[0] = source.values[0]

    with pytest.raises(kc.ArgumentError, match="different each time"):
        first.execute(1, np.zeros(1), Restless())


def test_a_kernel_keeps_no_argument_and_is_collected_with_its_class():
    class Solver:
        @kc.kernel
        def step(self):
            self.state[0] = 1

    solver = Solver()
    solver.state = np.zeros(1)
    solver.step.execute(1)
    state, owner = weakref.ref(solver.state), weakref.ref(Solver)
    del solver
    assert state() is None
    del Solver
    gc.collect()
    assert owner() is None


class Tensor:
    def __init__(self, values):
        self.values = values

    def __dlpack__(self, **options):
        return self.values.__dlpack__(**options)


def launch_in_every_way(kernel, out, callback):
    kernel.execute(1, out, 1.5)
    kernel.execute(kc.Range((1,), offset=(2,)), Tensor(out), value=np.int8(2), unit="vm")
    kernel.execute([1], np.zeros(1, complex), 1j)
    callback.execute(1, out)
    for arguments in [(1, out[:0], 1.5), (-1, out, 1.5), (1, b"x", 1), (1, [0], 1), (1, out)]:
        with pytest.raises(kc.Error):
            kernel.execute(*arguments)
    kc.load(kc.kernel(store).bytecode(out, 1)).execute(1, out, 1)


def test_launches_failures_and_kernels_leave_nothing_behind():
    negate = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_int)(lambda x: -x)

    @kc.kernel
    def callback(out):
        out[0] = negate(1)

    def measure(rounds):
        for _ in range(rounds):
            launch_in_every_way(kernel, out, callback)
        gc.collect()
        # Python's cache of attributes keeps the names that were looked up.
        (getattr(sys, "_clear_internal_caches", None) or sys._clear_type_cache)()
        return sys.getallocatedblocks(), sys.getrefcount(out)

    kernel, out = kc.kernel(store), np.zeros(1)
    blocks, references = measure(100)
    later_blocks, later_references = measure(300)
    assert later_references == references
    assert later_blocks - blocks < 150


def test_a_failed_launch_gives_its_buffers_back():
    kernel, empty = kc.kernel(store), array.array("d")
    with pytest.raises(IndexError):
        kernel.execute(1, empty, 1)
    empty.append(0)  # which a buffer that was still out would forbid
    kernel.execute(1, empty, 1)
    assert empty[0] == 1
