"""A compile error shows the line, a caret and advice. A trap shows the file and the line."""

import pickle
import re

import numpy as np
import pytest

import kernelcast as kc

TEMPLATE = """\
import math, random
import numpy as np
import kernelcast as kc

def body(a, m, n):
    {}

@kc.kernel
def launcher(a, m, n):
    body(a, m, n)
"""
FIRST_LINE = 6

# Statements, with the part that the caret may point at between » and «.
REFUSED = [
    "a[0] = »missing«",
    "a[0] = »math.sine(n)«",
    "a[0] = »random.random()«",
    "a[0] = »np.linalg.norm(m)«",
    "a[0] = »{n: 2}[n]«",
    "»x = []; x.append(n)«",
    "»a[0] = 'text'«",
    "a[0] = »a[n / 2]«",
    "a[0] = »a[0, 1]«",
    "a[0] = »a.colour«",
    "a[0] = »n[0]«",
    "a[0] = »a[1] << 2«",
    "a[0] = »len(n)«",
    "a[0] = »ord(n)«",
    "a[0] = »ord('é')«",
    "a[0] = »(1, 2)[2]«",
    "»a[0] = m«",
    "»a[0] = 1j * n«",
    "é = 'ü'; a[0] = »m @ m«",
    "x = »np.zeros(int(a[0]))«",
    "x = »kc.local(4, 'f33')«",
    "x = »kc.global_id(3)«",
    "x = »kc.global_id()«",
    "x = »math.sqrt(1, 2)«",
    "x = »kc.group_reduce(n, 'mean')«",
    "»kc.atomic_add(a, 0, 1, order='soon')«",
    "»kc.atomic_and(a, 0, 1)«",
    "a[0] = »[k for k in range(n)]«[0]",
    "a[0] = m[»...«, 0][0]",
    "»x, y = n, n, n«",
    "»x = (1, 2); x[0] = 3«",
    "»for x in n: pass«",
    "»for x in range(a[0]): pass«",
    "»if a: pass«",
    "»with open('f'): pass«",
    "»try:«\n        pass\n    except ValueError:\n        pass",
    "»class Inner: pass«",
    "»global G; G = n«",
    "»x = a if a[0] else n; a[0] = x«",
]


@pytest.mark.parametrize("marked", REFUSED)
def test_a_compile_error(define, marked):
    module = define(TEMPLATE.format(re.sub("[»«]", "", marked)))
    with pytest.raises(kc.CompileError) as caught:
        module.launcher.execute(1, np.zeros(4), np.zeros((2, 2)), 1)
    message = str(caught.value)
    assert re.search(rf"{module.__name__}\.py\W+(line )?{FIRST_LINE}\b", message)
    assert caught.value.advice
    assert caught.value.advice in message

    statement = re.sub("[»«]", "", marked).partition("\n")[0]
    lines = message.splitlines()
    shown = next(k for k, line in enumerate(lines) if line.endswith(statement))
    caret = lines[shown + 1].index("^") - lines[shown].index(statement)
    assert marked.index("»") <= caret < marked.index("«") - 1


@pytest.mark.parametrize("draw", ["random.random()", "random.gauss(0, 1)", "np.random.normal()"])
def test_a_library_s_random_numbers_point_to_ours(define, draw):
    module = define(TEMPLATE.format(f"a[0] = {draw}"))
    with pytest.raises(kc.CompileError, match=r"use kc\.random\(seed, counter\)"):
        module.launcher.execute(1, np.zeros(4), np.zeros((2, 2)), 1)


def test_numba_s_launch_points_to_ours(define):
    with pytest.raises(TypeError, match=r"launcher\.execute\(kc\.Range\(blocks \* threads"):
        define(TEMPLATE.format("pass")).launcher[4, 64]


TRAPS = [
    ("a[n + 3] = 1", IndexError, "index 4 .* 'a' .* 4"),
    ("a[0] = m[0, n + 1]", IndexError, "index 2 .* 'm'"),
    ("a[0] = m[-n - 2][0]", IndexError, "index -3 "),
    ("a[0] = a[1:3][n + 1]", IndexError, "index 2 "),
    ("a[0] = (1, 2)[n + 1]", IndexError, "index"),
    ("x = np.zeros(2); x[n + 1] = 1", IndexError, "index 2 "),
    ("a[np.uint64(-n)] = 1", IndexError, "index"),
    ("a[n + 3] += 1", IndexError, "index 4 "),
    ("x = a[n + 3]", IndexError, "index 4 "),
    ("a[0] = 1 // (n - 1)", ZeroDivisionError, "zero"),
    ("a[0] = 1 % (n - 1)", ZeroDivisionError, "zero"),
    ("a[0] = 1 << -n", ValueError, "negative"),
    ("for k in range(0, 4, n - 1): pass", ValueError, "zero"),
    ("assert n > 1", AssertionError, "n > 1"),
    ("assert n > 1, 'too few'", AssertionError, "too few"),
    ("if n: raise ValueError('no good')", ValueError, "no good"),
]


@pytest.mark.parametrize(("statement", "kind", "words"), TRAPS)
def test_a_trap(run, define, statement, kind, words):
    module = define(TEMPLATE.format(statement))
    with pytest.raises(kind, match=words) as caught:
        run(module.launcher, 1, np.zeros(4), np.zeros((2, 2)), 1)
    assert isinstance(caught.value, kc.Error)
    assert f"{module.__name__}.py:{FIRST_LINE}" in str(caught.value)


@pytest.mark.device
def test_a_trap_names_the_file_of_its_own_function(run, define):
    other = define("\n\ndef divide(x, y):\n    return x // y\n")

    @kc.kernel
    def caller(a):
        i = kc.global_id(0)
        a[i] = other.divide(10, a[i])

    with pytest.raises(ZeroDivisionError, match=rf"{other.__name__}\.py:4\b.*work-item 2"):
        run(caller, 3, np.array([1, 1, 0]))
    with pytest.raises(IndexError, match=r"test_errors\.py:\d+.*work-item 3"):
        run(caller, 4, np.array([1, 1, 1]))


def test_an_assert_in_a_module_that_pytest_has_rewritten(run):
    @kc.kernel
    def positive(a):
        assert a[kc.global_id(0)] > 0, "not positive"

    run(positive, 2, np.array([1, 2, 0]))
    with pytest.raises(AssertionError, match="not positive"):
        run(positive, 3, np.array([1, 2, 0]))


def test_a_variable_that_was_never_assigned(run):
    @kc.kernel
    def maybe(a):
        if a[0] > 0:
            x = 5
        a[1] = x

    a = np.array([1, 0])
    run(maybe, 1, a)
    assert a[1] == 5
    with pytest.raises(kc.Error, match="'x'"):
        run(maybe, 1, np.array([0, 0]))


def test_a_scratch_array_cannot_outlive_its_trip():
    @kc.kernel
    def doubling(a):
        old = np.ones(1)
        for _ in range(a[0]):
            new = np.zeros(1)
            new[0] = 2 * old[0]
            old = new
        a[0] = old[0]

    with pytest.raises(kc.CompileError, match="before the loop"):
        doubling.execute(1, np.array([3]))


def test_a_kernel_returns_nothing():
    @kc.kernel
    def first(a):
        return a[0]

    with pytest.raises(kc.CompileError, match="return"):
        first.execute(1, np.zeros(1))


def test_calling_a_kernel_points_to_execute(define):
    with pytest.raises(TypeError, match="execute"):
        define(TEMPLATE.format("pass")).launcher(1, 2, 3)


@pytest.mark.parametrize("name", ["gpu", "opencl:99", ""])
def test_an_unknown_unit(define, name):
    with pytest.raises(kc.UnitError):
        define(TEMPLATE.format("pass")).launcher.execute(1, 1, 2, 3, unit=name + ",")


@pytest.mark.parametrize("statement", ["a[9] = 1", "a[0] = missing", "a[0] = int(math.inf * n)"])
def test_errors_cross_to_other_processes(define, statement):
    with pytest.raises(kc.Error) as caught:
        define(TEMPLATE.format(statement)).launcher.execute(1, np.zeros(4), 0, 1)
    copy = pickle.loads(pickle.dumps(caught.value))
    assert (type(copy), str(copy)) == (type(caught.value), str(caught.value))
