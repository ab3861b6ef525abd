"""Kernels that work on tiles: small arrays whose shapes are known when the kernel is compiled.

    from kernelcast import tile as ct

    @ct.kernel
    def add(a, b, out, size: ct.Constant[int]):
        i = ct.bid(0)
        ct.store(out, i, ct.load(a, i, size) + ct.load(b, i, size))

    add.execute(ct.cdiv(len(out), 128), a, b, out, 128)

The range counts blocks, and the compiler spreads each block's work over lanes or threads. It knows
these functions by name, so their bodies only refuse; `cdiv` alone also works outside a kernel.
"""

from __future__ import annotations

import enum
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypeAlias, TypeVar

from ._intrinsics import COMPILED_IN, outside
from ._kernel import kernel as kernel

if TYPE_CHECKING:
    from ._intrinsics import Order, Scope

_T = TypeVar("_T")

Constant: TypeAlias = Annotated[_T, COMPILED_IN]
"""Marks a parameter whose value is compiled in. One that gives a shape is, even without it."""

Array: TypeAlias = Any
"""Whatever array a kernel takes, or a view of one."""

Shape: TypeAlias = int | tuple[int, ...]
Layout: TypeAlias = Literal["C", "F"] | tuple[int, ...]
Operand: TypeAlias = "Tile | float"
Indices: TypeAlias = "Tile | int | tuple[Tile | int, ...]"


class DType(enum.Enum):
    """A type of element. NumPy's scalar types and dtypes serve as well."""

    bool_ = "bool"
    int8 = "i8"
    int16 = "i16"
    int32 = "i32"
    int64 = "i64"
    uint8 = "u8"
    uint16 = "u16"
    uint32 = "u32"
    uint64 = "u64"
    float16 = "f16"
    bfloat16 = "bf16"
    tfloat32 = "tf32"
    float32 = "f32"
    float64 = "f64"

    def __call__(self, x: Operand) -> Tile:
        """The same as `astype`."""
        raise outside(f"tile.{self.name}")


bool_ = DType.bool_
int8, int16, int32, int64 = DType.int8, DType.int16, DType.int32, DType.int64
uint8, uint16, uint32, uint64 = DType.uint8, DType.uint16, DType.uint32, DType.uint64
float16, bfloat16, tfloat32 = DType.float16, DType.bfloat16, DType.tfloat32
float32, float64 = DType.float32, DType.float64


class Tile:
    """A value that never changes, and exists only in a kernel. Each extent is a power of two.

    It has NumPy's operators, and `t[:, None]` adds a dimension. With no dimensions it is a number.
    """

    shape: tuple[int, ...]
    ndim: int
    dtype: DType
    T: Tile

    if TYPE_CHECKING:

        def astype(self, dtype: Any) -> Tile: ...
        def reshape(self, shape: Shape) -> Tile: ...
        def permute(self, axes: tuple[int, ...]) -> Tile: ...
        def transpose(self, axis0: int | None = None, axis1: int | None = None) -> Tile: ...
        def extract(self, index: Shape, shape: Shape) -> Tile: ...
        def item(self) -> Any: ...
        def sum(self, axis: Shape | None = None, *, keepdims: bool = False) -> Tile: ...
        def max(
            self, axis: Shape | None = None, *, keepdims: bool = False, propagate_nan: bool = False
        ) -> Tile: ...
        def __getitem__(self, key: slice | tuple[slice | None, ...] | None) -> Tile: ...
        def __neg__(self) -> Tile: ...
        def __add__(self, other: Operand) -> Tile: ...
        def __eq__(self, other: object) -> Any: ...

        prod = sum
        min = argmin = argmax = max
        __ne__ = __eq__
        __pos__ = __invert__ = __abs__ = __neg__
        __lt__ = __le__ = __gt__ = __ge__ = __matmul__ = __add__
        __sub__ = __mul__ = __truediv__ = __floordiv__ = __mod__ = __pow__ = __add__
        __and__ = __or__ = __xor__ = __lshift__ = __rshift__ = __radd__ = __add__
        __rsub__ = __rmul__ = __rtruediv__ = __rfloordiv__ = __rmod__ = __rpow__ = __add__
        __rand__ = __ror__ = __rxor__ = __rlshift__ = __rrshift__ = __add__


# ---- Blocks ----


def bid(axis: int) -> int:
    """This block's place along an axis of the range."""
    raise outside("tile.bid")


def num_blocks(axis: int) -> int:
    """The size of the range along an axis."""
    raise outside("tile.num_blocks")


def num_tiles(array: Array, axis: int, shape: Shape, order: Layout = "C") -> int:
    """How many tiles of that shape it takes to cover the array along one of their axes."""
    raise outside("tile.num_tiles")


def ensure_constant(value: _T) -> _T:
    """The value itself, which is compiled in as a `Constant` parameter is."""
    raise outside("tile.ensure_constant")


def cdiv(x: Any, y: Any) -> Any:
    """x / y, rounded up."""
    return x // y + (x % y != 0)


# ---- Memory ----


def load(
    array: Array, index: Indices, shape: Shape, *, order: Layout = "C", padding: float = 0
) -> Tile:
    """A tile of the array, where `index` counts tiles. What lies outside the array is `padding`.

    The tile's axis d runs along the array's axis `order[d]`, and "F" reverses them all.
    """
    raise outside("tile.load")


def store(array: Array, index: Indices, tile: Operand, *, order: Layout = "C") -> None:
    """Writes a tile where `load` would read it, but for what lies outside the array."""
    raise outside("tile.store")


def gather(
    array: Array,
    indices: Indices,
    *,
    mask: Operand | None = None,
    padding: Operand = 0,
    padding_value: Operand = 0,
) -> Tile:
    """The elements at the indices, which broadcast together and never count from the end.

    One that is out of range, or not in the mask, gives the padding, by either of its names.
    """
    raise outside("tile.gather")


def scatter(array: Array, indices: Indices, value: Operand, *, mask: Operand | None = None) -> None:
    """Writes the elements that `gather` would read. Of several at one index, any one is kept."""
    raise outside("tile.scatter")


def atomic_cas(
    array: Array,
    indices: Indices,
    expected: Operand,
    desired: Operand,
    *,
    order: Order = "acq_rel",
    scope: Scope = "device",
) -> Tile:
    """Replaces each element that is `expected`. It gives the old ones, or `expected` if outside."""
    raise outside("tile.atomic_cas")


def _atomic(name: str) -> Callable[..., Tile]:
    def atomic(
        array: Array,
        indices: Indices,
        update: Operand,
        *,
        order: Order = "acq_rel",
        scope: Scope = "device",
    ) -> Tile:
        """Updates each element atomically. It gives the old ones, or 0 outside the array."""
        raise outside(f"tile.{name}")

    return _named(name, atomic)


def _named(name: str, function: _T) -> _T:
    for attribute in ("__name__", "__qualname__"):
        setattr(function, attribute, name)
    return function


atomic_add, atomic_min, atomic_max = map(_atomic, ["atomic_add", "atomic_min", "atomic_max"])
atomic_and, atomic_or, atomic_xor = map(_atomic, ["atomic_and", "atomic_or", "atomic_xor"])
atomic_xchg = _atomic("atomic_xchg")

# ---- Making and arranging tiles ----


def full(shape: Shape, fill_value: float, dtype: Any) -> Tile:
    """A tile that has one value throughout."""
    raise outside("tile.full")


def zeros(shape: Shape, dtype: Any) -> Tile:
    """A tile of zeros."""
    raise outside("tile.zeros")


def ones(shape: Shape, dtype: Any) -> Tile:
    """A tile of ones."""
    raise outside("tile.ones")


def arange(size: int, dtype: Any = int64, *, start: float = 0, step: float = 1) -> Tile:
    """The `size` numbers start, start + step, and so on."""
    raise outside("tile.arange")


def astype(x: Operand, dtype: Any) -> Tile:
    """Integers wrap, floats round to nearest, and a float to an integer truncates and saturates."""
    raise outside("tile.astype")


def bitcast(x: Operand, dtype: Any) -> Tile:
    """The same bits, as another type of the same size."""
    raise outside("tile.bitcast")


def reshape(x: Operand, shape: Shape) -> Tile:
    """The same elements in C order. One extent may be -1, for what the others leave."""
    raise outside("tile.reshape")


def expand_dims(x: Operand, axis: int) -> Tile:
    """The tile with a new axis of extent 1."""
    raise outside("tile.expand_dims")


def broadcast_to(x: Operand, shape: Shape) -> Tile:
    """The tile repeated to fill a shape, by NumPy's rule."""
    raise outside("tile.broadcast_to")


def permute(x: Tile, axes: tuple[int, ...]) -> Tile:
    """The tile whose axis d is the axis `axes[d]` of x."""
    raise outside("tile.permute")


def transpose(x: Tile, axis0: int | None = None, axis1: int | None = None) -> Tile:
    """The tile with two axes exchanged. They need not be named if it has just two."""
    raise outside("tile.transpose")


def extract(x: Tile, index: Indices, shape: Shape) -> Tile:
    """A part of the tile, where `index` counts parts of that shape. It must be in range."""
    raise outside("tile.extract")


def cat(tiles: tuple[Tile, Tile], axis: int) -> Tile:
    """Two tiles of one shape, end to end."""
    raise outside("tile.cat")


# ---- Along axes ----


def sum(x: Tile, axis: Shape | None = None, *, keepdims: bool = False) -> Tile:
    """The sum along one axis, several or all. Floats are added in any order."""
    raise outside("tile.sum")


def prod(x: Tile, axis: Shape | None = None, *, keepdims: bool = False) -> Tile:
    """The product along one axis, several or all."""
    raise outside("tile.prod")


def max(
    x: Tile, axis: Shape | None = None, *, keepdims: bool = False, propagate_nan: bool = False
) -> Tile:
    """The greatest along one axis, several or all. By default it passes over a NaN."""
    raise outside("tile.max")


def min(
    x: Tile, axis: Shape | None = None, *, keepdims: bool = False, propagate_nan: bool = False
) -> Tile:
    """The least along one axis, several or all. By default it passes over a NaN."""
    raise outside("tile.min")


def argmax(
    x: Tile, axis: int | None = None, *, keepdims: bool = False, propagate_nan: bool = False
) -> Tile:
    """The first place of what `max` gives, as an int32. With no axis it counts in C order."""
    raise outside("tile.argmax")


def argmin(
    x: Tile, axis: int | None = None, *, keepdims: bool = False, propagate_nan: bool = False
) -> Tile:
    """The first place of what `min` gives, as an int32. With no axis it counts in C order."""
    raise outside("tile.argmin")


def cumsum(x: Tile, axis: int = 0, *, reverse: bool = False) -> Tile:
    """The sum up to and including each element."""
    raise outside("tile.cumsum")


def cumprod(x: Tile, axis: int = 0, *, reverse: bool = False) -> Tile:
    """The product up to and including each element."""
    raise outside("tile.cumprod")


def mma(x: Tile, y: Tile, acc: Tile) -> Tile:
    """x @ y + acc, for matrices or batches of them, in the type of `acc`."""
    raise outside("tile.mma")


def matmul(x: Tile, y: Tile) -> Tile:
    """x @ y, for vectors, matrices or batches of matrices, in the type that they promote to."""
    raise outside("tile.matmul")


# ---- Element by element ----


def where(cond: Operand, x: Operand, y: Operand) -> Tile:
    """x where the condition holds, and y elsewhere."""
    raise outside("tile.where")


def maximum(x: Operand, y: Operand, *, propagate_nan: bool = False) -> Tile:
    """The greater of each pair. By default a NaN gives the other."""
    raise outside("tile.maximum")


def minimum(x: Operand, y: Operand, *, propagate_nan: bool = False) -> Tile:
    """The lesser of each pair. By default a NaN gives the other."""
    raise outside("tile.minimum")


def _unary(name: str) -> Callable[[Operand], Tile]:
    def unary(x: Operand) -> Tile:
        """Applies to each element."""
        raise outside(f"tile.{name}")

    return _named(name, unary)


def _binary(name: str) -> Callable[[Operand, Operand], Tile]:
    def binary(x: Operand, y: Operand) -> Tile:
        """Applies to each pair of elements, after broadcasting and promotion."""
        raise outside(f"tile.{name}")

    return _named(name, binary)


exp, exp2, expm1 = map(_unary, ["exp", "exp2", "expm1"])
log, log2, log1p = map(_unary, ["log", "log2", "log1p"])
sqrt, rsqrt, erf = map(_unary, ["sqrt", "rsqrt", "erf"])
sin, cos, tan = map(_unary, ["sin", "cos", "tan"])
sinh, cosh, tanh = map(_unary, ["sinh", "cosh", "tanh"])
floor, ceil, abs, isnan = map(_unary, ["floor", "ceil", "abs", "isnan"])
negative, bitwise_not = map(_unary, ["negative", "bitwise_not"])

add, sub, mul, truediv = map(_binary, ["add", "sub", "mul", "truediv"])
floordiv, mod, pow, atan2 = map(_binary, ["floordiv", "mod", "pow", "atan2"])
bitwise_and, bitwise_or, bitwise_xor = map(_binary, ["bitwise_and", "bitwise_or", "bitwise_xor"])
bitwise_lshift, bitwise_rshift = map(_binary, ["bitwise_lshift", "bitwise_rshift"])
equal, less, greater = map(_binary, ["equal", "less", "greater"])
not_equal, less_equal, greater_equal = map(_binary, ["not_equal", "less_equal", "greater_equal"])
