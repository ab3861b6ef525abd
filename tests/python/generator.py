"""Writes random Python functions from a seed.

An expression's type is found by asking the oracle, so the generator knows no promotion rule. Each
variable keeps one type, and so do both sides of a choice: no merge ever widens.
"""

import random

import numpy as np
import oracle

COLUMNS = 6
REAL_DTYPES = [name for name in oracle.DTYPES if not name.startswith("complex")]
PYTHON_TYPES = [bool, int, int, int, float]
TYPES = PYTHON_TYPES * 2 + [getattr(np, name) for name in REAL_DTYPES]
LITERALS = ["0", "1", "2", "3", "7", "31", "100", "0.5", "0.1", "3.0", "1e10", "True", "False"]
OPERATORS = "+ + + - - * * / // % & | ^ < <= > >= == !=".split()
FUNCTIONS = "abs float - - + ~ not math.sqrt math.fabs math.floor math.isnan round np.sign".split()


def cast_to(kind, text):
    if kind is float:
        return f"complex({text}).real"  # float(x) would give an f64, which does not adapt.
    if kind is np.bool_:
        return f"np.bool_({text})"
    return f"{'np.' if issubclass(kind, np.generic) else ''}{kind.__name__}({text})"


def data(numbers, dtype, shape):
    if dtype == "bool_":
        return numbers.random(shape) < 0.5
    if dtype.startswith("float"):
        return (numbers.normal(size=shape) * 20).astype(dtype)
    small = numbers.integers(0 if dtype[0] == "u" else -20, 20, shape)
    large = numbers.integers(-(2**63), 2**63, shape)
    return np.where(numbers.random(shape) < 0.1, large, small).astype(dtype)


class Program:
    """`source` defines `item(i, **arguments)`, which writes row i of each of `outputs`."""

    def __init__(self, seed, count):
        self.random = random.Random(seed)
        numbers = np.random.default_rng(seed)
        self.arguments = {
            name: data(numbers, self.random.choice(REAL_DTYPES), (count, COLUMNS))
            for name in ("a", "b", "c", "own")
        }
        self.arguments["b"] = self.arguments["b"][::-1, ::-1]
        self.arguments |= {"n": self.random.randrange(-3, 9), "r": self.random.uniform(-2, 2)}
        self.arguments |= {"ints": np.zeros((count, 8), int), "floats": np.zeros((count, 8))}
        self.outputs = ["own", "ints", "floats"]
        self.lines = []
        self.helpers = {}
        self.loops = 0
        for number in range(self.random.randrange(3)):
            self.helper(f"helper{number}")
        self.item()
        self.source = "\n".join(self.lines) + "\n"

    def emit(self, depth, line):
        self.lines.append("    " * depth + line)

    def type_of(self, text):
        samples = {name: kind(1) for name, kind in self.variables.items()}
        samples |= {name: oracle.Array(np.ones((2, COLUMNS), t)) for name, t in self.arrays.items()}
        for name, (_, results) in self.helpers.items():
            samples[name] = lambda *_, results=results: tuple(kind(1) for kind in results)
        try:
            return type(oracle.evaluate(text, samples))
        except (TypeError, ValueError, ArithmeticError, IndexError, oracle.Unspecified):
            return None

    def index(self, extent, depth):
        """Nearly always within the extent, from either end."""
        if self.random.random() < 0.4:
            return str(self.random.randrange(-extent, extent))
        modulus = 2 * extent + (self.random.random() < 0.05)
        return f"{self.typed(int, depth)} % {modulus} - {extent}"

    def element(self, name, depth):
        if self.random.random() < 0.7:
            form = self.random.choice(["{}[i, {}]", "{}[i][{}]", "{}[i, ::-1][{}]"])
            return form.format(name, self.index(COLUMNS, depth))
        bounds = [None, None, *range(-COLUMNS - 2, COLUMNS + 2)]
        while True:
            parts = [*self.random.choices(bounds, k=2), self.random.choice([None, 2, -1, -3])]
            if extent := len(range(COLUMNS)[slice(*parts)]):
                text = ":".join("" if part is None else str(part) for part in parts)
                return f"{name}[i, {text}][{self.index(extent, depth)}]"

    def leaf(self):
        chance = self.random.random()
        if chance < 0.2:
            return self.random.choice(LITERALS)
        if chance < 0.5 and self.arrays:
            return self.element(self.random.choice(list(self.arrays)), 0)
        return self.random.choice(list(self.variables))

    def call(self, name, depth):
        return f"{name}({', '.join(self.typed(kind, depth) for kind in self.helpers[name][0])})"

    def compound(self, depth):
        choice, x = self.random.choice, self.expression(depth)
        match self.random.randrange(17):
            case 0:
                return f"({choice(FUNCTIONS)}({x}))"
            case 1:
                return cast_to(choice(TYPES), x)
            case 2:
                return f"({x} {choice(['<<', '>>'])} {self.typed(int, depth)} % {choice([8, 70])})"
            case 3:
                y = self.typed(self.type_of(x), depth)
                return f"({x} if {self.expression(depth)} else {y})"
            case 4:
                return f"({x} {choice(['and', 'or'])} {self.typed(self.type_of(x), depth)})"
            case 5:
                return f"{choice(['min', 'max'])}({x}, {self.typed(self.type_of(x), depth)})"
            case 6:
                y = self.typed(self.type_of(x), depth)
                return f"({x}, {y})[{self.index(2, depth)}]"
            case 7 if self.helpers:
                return f"{self.call(choice(list(self.helpers)), depth)}[{choice([0, 1, -1])}]"
            case 8 if self.random.random() < 0.3:
                y, z = self.typed(float, depth), self.typed(int, depth)
                return f"(complex({self.typed(float, depth)}, {y}) * ({z} - 2j)).imag"
            case 9:
                return f"bool({x} < {self.expression(depth)} <= {self.expression(depth)})"
        op, y = choice(OPERATORS), self.expression(depth)
        if op in ("/", "//", "%") and self.random.random() < 0.9:
            y = f"({y} or {cast_to(self.type_of(y), 3)})"
        return f"({x} {op} {y})"

    def expression(self, depth):
        while True:
            text = self.leaf() if depth <= 0 else self.compound(depth - self.random.choice([1, 2]))
            if self.type_of(text) in TYPES:
                return text

    def typed(self, kind, depth):
        while True:
            text = self.expression(depth)
            if self.type_of(text) is kind:
                return text
            if self.type_of(cast_to(kind, text)):
                return cast_to(kind, text)

    def update(self, depth):
        name = self.random.choice(self.assignable)
        op, value = self.random.choice("+-*^|"), self.expression(2)
        if self.type_of(f"{name} {op} {value}") is self.variables[name]:
            self.emit(depth, f"{name} {op}= {value}")
        else:
            self.emit(depth, f"{name} = {self.typed(self.variables[name], 3)}")

    def store(self, depth):
        target = self.element("own", 1)
        kind = self.type_of(target)
        op = "" if kind in (np.bool_, None) else self.random.choice(["", "+", "-", "*"])
        self.emit(depth, f"{target} {op}= {self.typed(kind, 2) if op else self.expression(2)}")

    def loop(self, depth):
        self.loops += 1
        counter, limit = f"k{self.loops}", f"{self.typed(int, 1)} % 5"
        if self.random.random() < 0.3:
            self.emit(depth, f"{counter} = 0")
            self.emit(depth, f"while {counter} < 4 and {self.expression(1)}:")
            self.emit(depth + 1, f"{counter} += 1")
        else:
            form = self.random.choice(["{}", "1, {}", "{}, -2, -2", "-3, {}, 3"])
            self.emit(depth, f"for {counter} in range({form.format(limit)}):")
        self.variables[counter] = int
        self.block(depth + 1, ["break", "continue"])
        del self.variables[counter]

    def statement(self, depth, exits):
        match self.random.randrange(10):
            case 0 | 1 if depth < 3:
                self.emit(depth, f"if {self.expression(2)}:")
                self.block(depth + 1, exits)
                for clause in (f"elif {self.expression(1)}:", "else:"):
                    if self.random.random() < 0.4:
                        self.emit(depth, clause)
                        self.block(depth + 1, exits)
            case 2 | 3 if depth < 3:
                self.loop(depth)
            case 4 if depth > 1:
                self.emit(depth, f"if {self.expression(2)}:")
                self.emit(depth + 1, self.random.choice([*exits, *exits, self.returning()]))
            case 5:
                names = self.random.sample(self.assignable, 2)
                values = [self.typed(self.variables[name], 1) for name in names]
                self.emit(depth, f"{', '.join(names)} = {', '.join(values)}")
            case 6 | 7 if self.arrays:
                self.store(depth)
            case _:
                self.update(depth)

    def block(self, depth, exits, length=None):
        for _ in range(length or self.random.randint(1, 3)):
            self.statement(depth, exits)

    def returning(self):
        return f"return {', '.join(self.typed(kind, 2) for kind in self.results)}".strip()

    def helper(self, name):
        self.variables = {f"p{k}": self.random.choice(TYPES) for k in range(3)}
        self.assignable, self.arrays = list(self.variables), {}
        self.results = self.random.choices(TYPES, k=2)
        self.emit(0, f"def {name}({', '.join(self.variables)}):")
        self.block(1, [])
        self.emit(1, self.returning())
        self.helpers[name] = (list(self.variables.values()), self.results)

    def item(self):
        self.variables = {"i": int, "n": int, "r": float}
        self.assignable, self.results = ["n", "r"], []
        self.arrays = {name: self.arguments[name].dtype for name in ("a", "b", "c", "own")}
        self.emit(0, f"def item(i, {', '.join(self.arguments)}):")
        for number in range(5):
            value = self.expression(2)
            self.emit(1, f"v{number} = {value}")
            self.variables[f"v{number}"] = self.type_of(value)
            self.assignable.append(f"v{number}")
        self.block(1, [], length=5)
        for column, name in enumerate(self.assignable):
            output = "ints" if oracle.is_integer(self.variables[name](1)) else "floats"
            self.emit(1, f"{output}[i, {column}] = {name}")
