"""Globals and closure values are those current at each launch."""

import types

import numpy as np
import pytest

import kernelcast as kc

SOURCE = """
import kernelcast as kc

def helper():
    return inner() + 1

def inner():
    return VALUE

@kc.kernel
def store(out):
    out[0] = {}
"""


@pytest.fixture
def results(run, define):
    """What an expression gives after each change to its module."""

    def launch_after_each(expression, *changes):
        module, out, seen = define(SOURCE.format(expression)), np.zeros(1), []
        for change in changes:
            change(module) if callable(change) else vars(module).update(change)
            run(module.store, 1, out)
            seen.append(out[0])
        return seen

    return launch_after_each


def test_a_global_of_a_helper(results):
    assert results("helper()", {"VALUE": 1}, {"VALUE": 2}, {"VALUE": 0.5}) == [2, 3, 1.5]


def test_a_helper_that_is_replaced(results):
    changes = {"VALUE": 1}, {"inner": lambda: 10}, {"helper": lambda: 20}
    assert results("helper()", *changes) == [2, 11, 20]


def test_closures_of_one_function(results):
    def constant(value):
        return lambda: value

    assert results("helper()", *({"inner": constant(v)} for v in (1, 2, 0.5))) == [2, 3, 1.5]


def test_a_builtin_that_comes_to_be_shadowed(results):
    assert results("abs(-3)", {}, {"abs": lambda x: x}, lambda m: delattr(m, "abs")) == [3, -3, 3]


def test_a_flag_that_prunes_a_branch(results):
    changes = {"TABLE": None}, {"TABLE": np.array([4.0])}, {"TABLE": None}
    assert results("-1 if TABLE is None else TABLE[0]", *changes) == [-1, 4, -1]


def test_the_sign_of_a_zero(results):
    assert results("1 / ZERO", {"ZERO": 0.0}, {"ZERO": -0.0}) == [np.inf, -np.inf]


def test_the_size_of_a_private_array(results):
    assert results("len(kc.private(N, 'f32'))", {"N": 3}, {"N": 5}, {"N": 3}) == [3, 5, 3]


@pytest.mark.parametrize("make", [np.array, list])
def test_a_table_that_is_changed_or_replaced(results, make):
    def change(module):
        module.TABLE[-1] = 7

    changes = {"TABLE": make([1, 2])}, change, {"TABLE": make([1.0, 2.0, 3.5])}
    assert results("TABLE[-1] + 10 * len(TABLE)", *changes) == [22, 27, 33.5]


@pytest.mark.parametrize(
    "holder", [types.SimpleNamespace(), types.ModuleType("settings"), type("Settings", (), {})]
)
def test_an_attribute(results, holder):
    holder.dt = 1
    changes = {"settings": holder}, lambda _: setattr(holder, "dt", 0.5)
    assert results("settings.dt", *changes) == [1, 0.5]


def test_a_closure_value(run):
    @kc.kernel
    def store():
        out[0] = step * 2

    for step in range(50):
        out = np.zeros(1)
        run(store, 1)
        assert out[0] == step * 2


def test_a_global_that_is_deleted(define):
    module, out = define(SOURCE.format("VALUE")), np.zeros(1)
    module.VALUE = 1
    module.store.execute(1, out)
    del module.VALUE
    with pytest.raises(kc.CompileError, match="VALUE"):
        module.store.execute(1, out)
