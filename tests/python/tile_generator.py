"""Writes random tile kernels whose results are exact, and so the same in NumPy bit for bit.

Each expression is made for a shape and a dtype that are chosen first. What may be added in any
order is made of small whole numbers.
"""

import math
import random

import numpy as np

BLOCKS = 3
FLOATS = ["float16", "float32", "float32", "float64"]
DTYPES = [*FLOATS, "int8", "int32", "int32", "int64", "uint8", "uint32"]
MOST_ELEMENTS = 1024

HEADER = """\
import numpy as np
from kernelcast import tile as ct

def whole(x):
    return ct.floor(ct.minimum(ct.maximum(x, -8), 8))

def both(x, y, swap):
    return (y, x + y) if swap else (x, y)

"""


class Program:
    """`source` defines `kernel`, whose parameters are `arrays`."""

    def __init__(self, seed):
        self.random, self.numbers = random.Random(seed), np.random.default_rng(seed)
        self.arrays, self.lines, self.variables = {}, ["i = ct.bid(0)"], []
        for _ in range(self.random.randint(2, 4)):
            self.random.choice(
                [self.assign, self.assign, self.loop, self.branch, self.butterflies]
            )()
        for variable in self.variables[-3:]:
            self.random.choice([self.store, self.store, self.accumulate])(*variable)
        body = "".join(f"    {line}\n" for line in self.lines)
        self.source = f"{HEADER}def kernel({', '.join(self.arrays)}):\n{body}"

    def shape(self):
        while True:
            shape = tuple(self.extent() for _ in range(self.random.choice([1, 2, 2, 2, 3])))
            if math.prod(shape) <= MOST_ELEMENTS:
                return shape

    def extent(self):
        return self.random.choice([1, 2, 4, 8, 16, 16, 32, 64])

    def shuffled(self, rank):
        return tuple(self.random.sample(range(rank), rank))

    def array(self, shape, dtype):
        """Its name. It lies in memory in any order of its axes."""
        order = self.shuffled(len(shape)) if self.random.random() < 0.3 else range(len(shape))
        values = self.numbers.integers(-40, 40, shape) / (4 if dtype in FLOATS else 1)
        values = values if dtype in FLOATS else values.astype(int)
        name = f"a{len(self.arrays)}"
        self.arrays[name] = values.transpose(order).astype(dtype, "C").transpose(np.argsort(order))
        return name

    def tiled_array(self, shape, dtype, axis):
        """An array and its order. Each block has a tile along `axis`; the last ones may not fit."""
        order = self.shuffled(len(shape))
        extents = [n * BLOCKS if d == axis else n for d, n in enumerate(shape)]
        extents = [max(1, n - self.random.choice([0, 0, 1, 5])) for n in extents]
        return self.array([extents[d] for d in np.argsort(order)], dtype), order

    # ---- Statements ----

    def assign(self, shape=None, dtype=None):
        shape, dtype = shape or self.shape(), dtype or self.random.choice(DTYPES)
        name = f"v{len(self.variables)}"
        self.lines.append(f"{name} = {self.tile(shape, dtype, 3)}")
        self.variables.append((name, shape, dtype))
        return self.variables[-1]

    def loop(self):
        name, shape, dtype = self.assign()
        other = self.assign(shape, dtype)[0]
        self.lines += [
            "for k in range(i + 1):",
            f"    {name}, {other} = both({name} + {self.tile(shape, dtype, 2)}, {other}, k == 1)",
        ]

    def branch(self):
        name, shape, dtype = self.assign()
        self.lines += ["if i != 1:", f"    {name} = {name} - {self.tile(shape, dtype, 2)}"]

    def butterflies(self):
        """Nested cats whose sides share their operands."""
        shape = [1, 1, self.random.choice([16, 64, 256])]
        name, _, dtype = self.assign(tuple(shape))
        other = self.assign(tuple(shape), dtype)[0]
        for _ in range(self.random.randint(1, 6)):
            axis = self.random.randrange(3)
            shape[axis] *= 2
            sides = f"{name} + {other}, {name} - {other}", f"{other}, -{name}"
            self.lines.append(
                f"{name}, {other} = {', '.join(f'ct.cat(({s}), {axis})' for s in sides)}"
            )
        self.variables[-2:] = [(other, tuple(shape), dtype), (name, tuple(shape), dtype)]

    def store(self, name, shape, dtype):
        axis = self.random.randrange(len(shape))
        array, order = self.tiled_array(shape, dtype, axis)
        index = "".join("i, " if d == axis else "0, " for d in range(len(shape)))
        self.lines.append(f"ct.store({array}, ({index}), {name}, order={order})")

    def accumulate(self, name, shape, dtype):
        indices = self.indices(shape, 1, 1)
        update = f"ct.astype({name}, np.int32)"
        self.lines.append(f"ct.atomic_add({self.array([20], 'int32')}, {indices}, {update})")

    # ---- Expressions ----

    def tile(self, shape, dtype, depth):
        known = [name for name, *kind in self.variables if kind == [shape, dtype]]
        if known and self.random.random() < 0.4:
            return self.random.choice(known)
        ways = [self.load] * 4 + [self.count]
        if depth > 0:
            ways = [self.arithmetic] * 3 + [self.choose, self.convert, self.gather, self.reduce]
            ways += [self.scan, self.reshape, self.permute, self.extract, self.cat, self.multiply]
        return self.random.choice(ways)(shape, dtype, depth - 1)

    def smaller(self, shape):
        """One that broadcasts to `shape`."""
        shape = shape[self.random.randrange(len(shape)) :]
        return tuple(n if self.random.random() < 0.7 else 1 for n in shape)

    def exact(self, shape, dtype, depth):
        tile = self.tile(shape, dtype, depth)
        return f"whole({tile})" if dtype in FLOATS else tile

    def load(self, shape, dtype, depth):
        axis = self.random.randrange(len(shape))
        array, order = self.tiled_array(shape, dtype, axis)
        place = self.random.choice(["i", "i", "2 - i", "i - 1", "i + 1"])
        index = "".join(f"{place}, " if d == axis else "0, " for d in range(len(shape)))
        return f"ct.load({array}, ({index}), {shape}, order={order}, padding={self.extent() - 1})"

    def count(self, shape, dtype, depth):
        return f"ct.reshape(ct.arange({math.prod(shape)}, np.{dtype}, start=i), {shape})"

    def arithmetic(self, shape, dtype, depth):
        a, b = self.tile(shape, dtype, depth), self.tile(self.smaller(shape), dtype, depth)
        forms = ["({a} + {b})", "({b} - {a})", "({a} * {b})", "ct.maximum({b}, {a})", "(-{a} + i)"]
        if dtype in FLOATS:
            forms += ["({a} / (abs({b}) + 1))", "ct.sqrt(ct.abs({a}))", "({a} * 0.3)"]
        else:
            forms += ["({a} // {b})", "({a} % {b})", "({a} ^ ~{b})", "({a} << ({b} & 7))"]
        return self.random.choice(forms).format(a=a, b=b)

    def condition(self, shape, depth):
        dtype, comparison = self.random.choice(DTYPES), self.random.choice(["<", ">=", "!="])
        return f"{self.tile(self.smaller(shape), dtype, depth)} {comparison} 3"

    def choose(self, shape, dtype, depth):
        a, b = self.tile(shape, dtype, depth), self.tile(self.smaller(shape), dtype, depth)
        return f"ct.where({self.condition(shape, depth)}, {a}, {b})"

    def convert(self, shape, dtype, depth):
        return f"ct.astype({self.tile(shape, self.random.choice(DTYPES), depth)}, np.{dtype})"

    def indices(self, shape, rank, depth):
        shapes = self.random.sample([shape, *(self.smaller(shape) for _ in range(rank - 1))], rank)
        return f"({''.join(self.tile(s, 'int32', depth) + ' % 24 - 2, ' for s in shapes)})"

    def gather(self, shape, dtype, depth):
        rank = self.random.randint(1, 2)
        mask = f", mask={self.condition(shape, 0)}" * self.random.randint(0, 1)
        indices = self.indices(shape, rank, depth)
        return f"ct.gather({self.array([20] * rank, dtype)}, {indices}, padding=7{mask})"

    def grown(self, shape, axis):
        """The shape with a larger extent at an axis, if that is not too many elements."""
        factor = min(self.extent(), max(1, MOST_ELEMENTS // math.prod(shape)))
        return (*shape[:axis], shape[axis] * factor, *shape[axis + 1 :])

    def reduce(self, shape, dtype, depth):
        axis = self.random.randint(0, len(shape))
        keep = len(shape) > 3 or (shape[axis : axis + 1] == (1,))
        if keep and shape[axis : axis + 1] != (1,):
            return self.load(shape, dtype, depth)
        source = self.grown(shape if keep else (*shape[:axis], 1, *shape[axis:]), axis)
        name = self.random.choice(["sum", "max", "min"] + ["argmax", "argmin"] * (dtype == "int32"))
        if name == "sum":
            return f"ct.sum({self.exact(source, dtype, depth)}, {axis}, keepdims={keep})"
        x = self.tile(source, self.random.choice(DTYPES) if "arg" in name else dtype, depth)
        return f"ct.{name}({x}, {axis - len(source)}, keepdims={keep}, propagate_nan=True)"

    def scan(self, shape, dtype, depth):
        axis, reverse = self.random.randrange(len(shape)), self.random.random() < 0.3
        return f"ct.cumsum({self.exact(shape, dtype, depth)}, {axis}, reverse={reverse})"

    def reshape(self, shape, dtype, depth):
        if self.random.random() < 0.3:
            return f"ct.broadcast_to({self.tile(self.smaller(shape), dtype, depth)}, {shape})"
        rows = min(self.extent(), math.prod(shape))
        source = self.tile((rows, math.prod(shape) // rows), dtype, depth)
        return f"ct.reshape({source}, {(-1, *shape[1:])})"

    def permute(self, shape, dtype, depth):
        axes = self.shuffled(len(shape))
        source = tuple(shape[d] for d in np.argsort(axes))
        return f"ct.permute({self.tile(source, dtype, depth)}, {axes})"

    def extract(self, shape, dtype, depth):
        source = self.grown(shape, self.random.randrange(len(shape)))
        parts = [whole // part for whole, part in zip(source, shape, strict=True)]
        index = "".join(self.random.choice([f"i % {n}, ", f"{n - 1}, "]) for n in parts)
        return f"ct.extract({self.tile(source, dtype, depth)}, ({index}), {shape})"

    def cat(self, shape, dtype, depth):
        axis = self.random.randrange(len(shape))
        if shape[axis] == 1:
            return self.load(shape, dtype, depth)
        half = (*shape[:axis], shape[axis] // 2, *shape[axis + 1 :])
        return f"ct.cat(({self.tile(half, dtype, depth)}, {self.tile(half, dtype, depth)}), {axis})"

    def multiply(self, shape, dtype, depth):
        factors = {
            "float32": ["float32", "float16"],
            "float64": [dtype],
            "int32": ["int8", "uint8"],
        }
        if dtype not in factors or len(shape) not in (2, 3):
            return self.arithmetic(shape, dtype, depth)
        factor, inner = self.random.choice(factors[dtype]), min(self.extent(), 16)
        shapes = [(*shape[:-1], inner), (*shape[:-2], inner, shape[-1])]
        if self.random.random() < 0.5:
            shared = self.random.randrange(2)
            shapes[shared] = shapes[shared][-2:]
        x, y = (self.exact(s, factor, depth) for s in shapes)
        return f"ct.mma({x}, {y}, {self.exact(shape, dtype, depth)})"
