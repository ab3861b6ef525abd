"""Every operator, cast, builtin, `math` function and ufunc, on the edge values of every type."""

import itertools

import numpy as np
import oracle
import pytest
from differential import compare, edge_values

# The types that a value can have in a kernel: the dtype of its array, and how to get it from there.
KINDS = {name: (name, f"np.{name}({{}})") for name in oracle.DTYPES} | {
    "bool": ("bool_", "bool({})"),
    "int": ("int64", "{}"),
    "float": ("float64", "complex({}).real"),  # float(x) would give an f64, which does not adapt.
    "complex": ("complex128", "complex({})"),
}
PAIRS = list(itertools.product(KINDS, repeat=2))
COMMON_PAIRS = [("int", "int"), ("float32", "float"), ("uint32", "int"), ("int", "float64")]

OPERATORS = [f"x {op} y" for op in "+ - * / // % ** << >> & | ^ == != < <= > >=".split()]
UNARY = ["-x", "+x", "~x", "not x", "abs(x)", "bool(x)", "int(x)", "float(x)", "round(x)"]
UNARY += [
    "int(x) - 200 < 0",
    "x.real",
    "x.imag",
    "x ** 2",
    "x + 1",
    "x - 200",
    "x * 0.1",
    "1 / x",
    "x // -3",
    "x % 7",
]
UNARY += ["x << 7", "x >> 70", "x == -1", "x < 0.1", "x > 4294967296", "x * 2j", "x + True"]
UNARY += [f"np.{name}(x)" for name in oracle.DTYPES]

LIBRARY = "exp exp2 expm1 log log2 log10 log1p sin cos tan sinh cosh tanh cbrt degrees radians"
EXACT = "sqrt fabs floor ceil trunc isnan isinf isfinite"
MATH = [f"math.{f}(x)" for f in f"{LIBRARY} {EXACT} asin acos atan asinh acosh atanh".split()]
MATH += [f"math.{f}(x)" for f in ("erf", "erfc", "gamma", "lgamma")]
MATH += [f"math.{f}(x, y)" for f in ("atan2", "hypot", "pow", "fmod", "copysign")]
UFUNCS = [
    f"np.{name}(x)"
    for name in f"""{LIBRARY} {EXACT} arcsin arccos arctan arcsinh arccosh arctanh deg2rad rad2deg
    abs negative positive sign signbit square rint logical_not conj""".split()
]
UFUNCS += [
    f"np.{name}(x, y)"
    for name in """add subtract multiply minimum maximum fmin fmax arctan2 hypot copysign equal
    not_equal less less_equal greater greater_equal logical_and logical_or logical_xor bitwise_and
    bitwise_or bitwise_xor""".split()
]
INEXACT = ["**", "pow", "hypot", "asin", "acos", "atan", "erf", "gamma", "deg", *LIBRARY.split()]


def tolerance_of(expression, result, operands):
    complex_operand = any(isinstance(value, complex | np.complexfloating) for value in operands)
    if not complex_operand and not any(word in expression for word in INEXACT):
        return 0.0
    single = isinstance(result, np.float32 | np.complex64)
    return (2e-5 if single else 1e-13) * (100 if complex_operand and "**" in expression else 1)


def output_for(result):
    if oracle.is_integer(result):
        return "ints"
    return "complexes" if isinstance(result, complex | np.complexfloating) else "floats"


def check(run, define, left, right, expressions):
    """One kernel holds each expression that Python accepts; an item takes one, at one point."""
    (x_type, x_read), (y_type, y_read) = KINDS[left], KINDS[right]
    xs, ys = edge_values(getattr(np, x_type)), edge_values(getattr(np, y_type))
    ones = {
        name: oracle.evaluate(read.format("a[0]"), {"a": oracle.Array(np.ones(1, values.dtype))})
        for name, read, values in (("x", x_read, xs), ("y", y_read, ys))
    }
    ordinary = not any(kind.startswith("complex") for kind in (left, right))
    lines = ["def item(i, which, xs, ys, ints, floats, complexes):"]
    lines += [f"    x, y = {x_read.format('xs[i]')}, {y_read.format('ys[i]')}"]
    items = []
    for number, expression in enumerate(expressions):
        if not ordinary and any(word in expression for word in ("<", ">", "float(")):
            continue  # NumPy orders complex numbers, and Python does not.
        try:
            result = oracle.evaluate(expression, ones)
        except (TypeError, AttributeError, OverflowError):
            continue
        # Doubling shows the width that an integer wraps at.
        stored = f"({expression}) * 2 // 2" if isinstance(result, np.integer) else expression
        lines += [
            f"    if which[i] == {number}:",
            f"        {output_for(result)}[i] = {expression}",
        ]
        if stored != expression:
            lines += [f"        floats[i] = {stored}"]
        tolerance = tolerance_of(expression, result, ones.values())
        points = itertools.product(xs, ys if "y" in expression else ys[:1])
        items += [(number, x, y, tolerance) for x, y in points if is_tame(expression, x, y)]

    which, x, y, tolerance = zip(*items, strict=True)
    outputs = {"ints": np.int64, "floats": np.float64, "complexes": np.complex128}
    arguments = {"which": np.array(which), "xs": np.array(x), "ys": np.array(y)}
    arguments |= {name: np.zeros(len(items), dtype) for name, dtype in outputs.items()}

    def describe(i):
        return f"{expressions[which[i]]} with {left} x = {x[i]}, {right} y = {y[i]}"

    source = "\n".join(lines) + "\n"
    assert compare(
        run, define, source, len(items), arguments, outputs, describe, np.array(tolerance)
    )


def is_tame(expression, x, y):
    """Leaves out what NumPy does not fix: the order of zeros, and extreme complex values."""
    if expression.startswith(("np.min", "np.max", "np.fmin", "np.fmax")) and x == y == 0:
        return False
    if "j" not in expression and "c" not in (x.dtype.kind, y.dtype.kind):
        return True
    divisor = x if expression == "1 / x" else y
    if "/" in expression and divisor == 0:
        return False
    if "**" in expression:
        return 0 < abs(complex(x)) < 10 and abs(complex(y)) < 10
    return np.isfinite(x) and np.isfinite(y)


@pytest.mark.vm
@pytest.mark.parametrize(("left", "right"), PAIRS)
def test_operators_on_every_pair_of_types(define, left, right):
    def interpret(kernel, size, *arguments):
        assert str(kernel.execute(size, *arguments, unit="vm").unit) == "vm"

    check(interpret, define, left, right, OPERATORS)


@pytest.mark.device
@pytest.mark.parametrize(("left", "right"), COMMON_PAIRS[:2])
def test_operators_on_common_types(run, define, left, right):
    check(run, define, left, right, OPERATORS)


@pytest.mark.parametrize("kind", KINDS)
def test_operators_casts_and_literals_on_one_type(run, define, kind):
    check(run, define, kind, kind, UNARY + OPERATORS)


@pytest.mark.parametrize("kind", ["float", "float32", "float64", "int"])
def test_math(run, define, kind):
    check(run, define, kind, kind, MATH)


@pytest.mark.parametrize(("left", "right"), [*COMMON_PAIRS, ("float64", "float32")])
def test_ufuncs(run, define, left, right):
    check(run, define, left, right, UFUNCS)
