"""Runs kernel source as real Python with NumPy, changed only where kernels are meant to differ.

Those differences are all modelled here, but for merges, which generated code avoids.
"""

import ast
import functools
import math
import operator
import types

import numpy as np

INTEGERS = ["int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"]
DTYPES = ["bool_", *INTEGERS, "float32", "float64", "complex64", "complex128"]


class Unspecified(Exception):
    """Raised where nothing is promised, such as for int(1e30). The work-item is left out."""


def wrap(value, bits=64, signed=True):
    value &= (1 << bits) - 1
    return value - (1 << bits) if signed and value >> (bits - 1) else value


def is_integer(value):
    return isinstance(value, int | np.integer | np.bool_)


def cast(dtype, value):
    """Casts and stores wrap."""
    dtype = np.dtype(dtype)
    if dtype.kind not in "bc" and isinstance(value, complex | np.complexfloating):
        raise TypeError("a complex number is not real")
    if dtype.kind not in "iu":
        return dtype.type(value)
    if not is_integer(value) and not abs(value) < 2.0**63:
        raise Unspecified
    return dtype.type(wrap(int(value), 8 * dtype.itemsize, dtype.kind == "i"))


class Array:
    """Signed integers, uint8 and uint16 are read as Python ints."""

    def __init__(self, array):
        self.array = array
        self.shape = array.shape

    def __len__(self):
        return len(self.array)

    def __getitem__(self, index):
        value = self.array[index]
        if isinstance(value, np.ndarray):
            return Array(value)
        return int(value) if isinstance(value, np.signedinteger | np.uint8 | np.uint16) else value

    def __setitem__(self, index, value):
        self.array[index] = cast(self.array.dtype, value)


def operate(name, *operands):
    """Python ints are 64 bits, float operations do not raise, and `~` on a bool is "not"."""
    function = getattr(operator, name)
    integers = all(map(is_integer, operands))
    python = not any(isinstance(operand, np.generic) for operand in operands)
    if name == "invert" and isinstance(operands[0], bool):
        return not operands[0]
    if integers and python and name == "lshift" and operands[1] > 64:
        return 0
    if integers and python and name == "pow" and operands[1] > 64:
        return wrap(pow(*operands, 1 << 64))
    if integers and python and name == "pow" and operands[1] < 0:
        raise Unspecified  # Python's result changes type with the sign.
    if integers and not python and name in ("lshift", "rshift") and operands[1] < 0:
        raise Unspecified  # Python raises, and NumPy does not.
    if integers and name == "truediv" and operands[1] == 0:
        raise Unspecified
    try:
        result = function(*operands)
    except (ZeroDivisionError, OverflowError):
        if integers:
            raise
        result = function(*(np.array(operand)[()] for operand in operands)).item()
    if name in ("floordiv", "mod") and is_integer(result) and operands[1] == 0:
        raise ZeroDivisionError  # Where NumPy only warns.
    if type(result) is complex and complex not in map(type, operands):
        return math.nan  # A negative float to a fractional power.
    return wrap(result) if type(result) is int else result


def whole(function):
    """A function that rounds to a Python int, which has 64 bits."""

    def call(value):
        if isinstance(value, np.complexfloating):
            raise TypeError("a complex number is not real")
        result = function(value)
        if result != wrap(result):
            raise Unspecified
        return result

    return call


def real(name):
    """`math.*` keeps f32 as f32, and gives inf and NaN."""

    def call(*operands):
        try:
            result = getattr(math, name)(*operands)
        except (ValueError, OverflowError):
            ufunc = getattr(np, name, None)
            if ufunc is None:
                raise Unspecified from None
            result = float(ufunc(*map(float, operands)))
        strong = {type(operand) for operand in operands if isinstance(operand, np.generic)}
        return np.float32(result) if strong == {np.float32} and type(result) is float else result

    return call


OPERATOR_NAMES = {"Mult": "mul", "Div": "truediv", "USub": "neg", "UAdd": "pos", "Not": "not_"}
OPERATOR_NAMES |= {"BitAnd": "and_", "BitOr": "or_", "BitXor": "xor"}


class Rewriter(ast.NodeTransformer):
    """Sends each operator through `operate`."""

    def call(self, op, *operands):
        kind = type(op).__name__
        name = ast.Constant(OPERATOR_NAMES.get(kind, kind.lower()))
        return ast.Call(ast.Name("operate", ast.Load()), [name, *map(self.visit, operands)], [])

    def visit_BinOp(self, node):
        return self.call(node.op, node.left, node.right)

    def visit_UnaryOp(self, node):
        return self.call(node.op, node.operand)

    def visit_AugAssign(self, node):
        old = ast.parse(ast.unparse(node.target), mode="eval").body
        return ast.Assign([self.visit(node.target)], self.call(node.op, old, node.value))


def namespace():
    casts = {name: lambda value, name=name: cast(getattr(np, name), value) for name in DTYPES}
    maths = {name: real(name) if callable(value) else value for name, value in vars(math).items()}
    maths |= {name: whole(getattr(math, name)) for name in ("floor", "ceil", "trunc")}
    ufuncs = {name: value for name, value in vars(np).items() if isinstance(value, np.ufunc)}
    return {
        "operate": operate,
        "float": lambda value: np.float64(float(value)),  # `float(x)` is f64.
        "int": whole(int),
        "round": whole(round),
        "abs": lambda value: operate("abs", value),
        "math": types.SimpleNamespace(**maths),
        "np": types.SimpleNamespace(**casts, **ufuncs),
    }


NAMESPACE = namespace()


@functools.lru_cache
def translate(source, mode):
    tree = Rewriter().visit(ast.parse(source, mode=mode))
    return compile(ast.fix_missing_locations(tree), "<oracle>", mode)


def evaluate(expression, variables):
    with np.errstate(all="ignore"):
        return eval(translate(expression, "eval"), NAMESPACE | variables)


def define(source):
    """Gives the names that the source defines."""
    names = dict(NAMESPACE)
    exec(translate(source, "exec"), names)
    return names
