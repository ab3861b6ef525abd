"""Writes random kernels of the kinds that native code proves things about, or reorders.

Work-item (x, y) writes only `out[:, y, x]`, `real[:, y, x]`, and the row `[y, x]` of `own` and of
`by2` to `by4`. Most loads have a table to themselves, which the launch can cut to the length that
they need. Floats that are added are small multiples of a half, so their order does not matter.
"""

import random

SLOTS = 4
OWN = 160  # longer than any loop
INTEGERS = ["int64", "int64", "int32", "int32", "int16", "uint8", "int8", "uint32"]
FLOATS = ["float32", "float64"]
PARAMETERS = ["a", "at", "grid", "out", "real", "own", "by2", "by3", "by4", "n", "m"]


class Program:
    """`source` defines the kernel `k`, of PARAMETERS and then `tables`, a dict of dtypes."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.fast = self.chance(0.3)
        self.tables, self.lines, self.counters, self.names = {}, [], [], 0
        self.depth = 1
        for _ in range(self.pick(1, 1, 2)):
            self.part()
        self.source = "\n".join(
            [
                "import kernelcast as kc",
                f"@kc.kernel(fastmath={self.fast})",
                f"def k({', '.join([*PARAMETERS, *self.tables])}):",
                "    x, y = kc.global_id(0), kc.global_id(1)",
                "    j = " + self.chosen(),
                *self.lines,
                "",
            ]
        )

    def pick(self, *choices):
        return self.random.choice(choices)

    def chance(self, probability):
        return self.random.random() < probability

    def name(self, letter):
        self.names += 1
        return f"{letter}{self.names}"

    def write(self, *lines):
        self.lines += ["    " * self.depth + line for line in lines]

    def within(self, header, body):
        self.write(header)
        self.depth += 1
        body()
        self.depth -= 1

    # Values

    def chosen(self):
        return self.pick("at[0]", "at[y]", "at[x]", "m", "y - 1")

    def index(self):
        k = self.counters[-1] if self.counters else "x"
        outer = self.counters[0] if self.counters else "y"
        if self.chance(0.35):
            return self.pick(k, k, f"{k} + x", f"{k} + y")
        return self.pick(
            f"{k} + x + {self.pick(1, 3, -1, -2, 'm')}",
            f"x - {k}",
            f"n - 1 - {k}",
            f"{self.pick(2, 3, 4, 5, -1, -2, -4)} * {self.pick(k, 'x')} + {self.pick(0, 1, 'y')}",
            f"{k} * m + x",
            f"y * n + {k}",
            f"{k} + {outer}",
            f"({k} + x) {self.pick('//', '%', '>>', '&')} {self.pick(2, 3, 7, 8)}",
            f"({k} + x) % (m + 9)",
            f"min(max({k} + x - 2, 0), n)",
            f"{k} if {self.pick('x & 1', 'y > 1', f'{k} > m')} else x",
            f"at[{k}]",
            f"at[{k}] & 15",
            f"min(max(at[x], 0), 20) + {k}",
            self.pick("j", "j + 1", f"j + {k}"),
        )

    def load(self, dtypes, index=None):
        table = self.name("t")
        index = index or self.index()
        self.tables[table] = self.pick(*dtypes)
        return f"{table}[{index}]"

    def byte(self):
        return self.load(["uint8"])

    def integer(self):
        k = self.counters[-1] if self.counters else "x"
        return self.pick(
            lambda: f"int({self.load(INTEGERS)})",
            lambda: f"int({self.load(INTEGERS)})",
            lambda: f"int({self.load(INTEGERS)}) {self.pick(*'*-^')} int({self.load(INTEGERS)})",
            lambda: f"grid[y, {k}]",
            lambda: f"grid[{k}, x]",
            lambda: f"{self.byte()} * {self.pick(k, 'x', 'n', 257)} // {self.pick(3, 4, 255)}",
            lambda: f"int({self.load(FLOATS)} * {self.pick(1, 3.5, 1e8)})",
            lambda: f"int({self.load(INTEGERS, self.byte())})",
            lambda: (
                f"min({self.byte()} + {self.byte()} + {self.byte()}, {self.pick(200, 255, 256)})"
            ),
            lambda: f"int({self.byte()} + {self.byte()} {self.pick('<', '==', '>')} {self.edge()})",
            self.mean,
        )()

    def edge(self):
        return self.pick(3, 254, 255, 256)

    def mean(self):
        weight, whole = self.name("w"), self.pick(255, 255, 256, 100)
        self.write(f"{weight} = {self.byte()}")
        total = f"{self.byte()} * {weight} + {self.byte()} * ({whole} - {weight})"
        return f"({total}) {self.pick('// 255', '>> 8')}"

    def condition(self):
        k = self.counters[-1] if self.counters else "x"
        return self.pick(
            lambda: f"{self.load(INTEGERS)} {self.pick('>', '==', '!=')} {self.pick(0, 3, 7)}",
            lambda: f"{self.load(INTEGERS)} == 5",
            lambda: f"{k} {self.pick('<', '>=', '==', '!=')} {self.pick('x', 'y', 'm', 9, 'j')}",
            lambda: f"{self.pick('x', 'y', 'j')} {self.pick('<', '>=')} {self.pick(0, 1, 8, 'm')}",
        )()

    # Loops

    def loop(self, body):
        k = self.name("k")
        start = self.pick(0, 0, 0, 0, 0, 1, -1, "m", "y", "x", "j", *self.counters)
        limit = self.pick("n", "n", "len(a)", "len(a)", "n - m", "x", "y + n", "at[x]", "at[y]", 37)
        form = self.random.randrange(12)
        step = self.pick(1, 2, 3)
        header = [
            f"for {k} in range({limit} - 1, {start} - 1, -{step}):",
            f"for {k} in range({start}, {limit}, {step}):",
            f"while {k} <= {limit}:",
            f"while {k} >= {start}:",
            f"for {k} in range({start}, {limit}):",
        ][min(form, 4)]
        if form in (2, 3):
            self.write(f"{k} = {start if form == 2 else limit}")

        def trip():
            body(k)
            if form in (2, 3):
                self.write(f"{k} {'+' if form == 2 else '-'}= {step}")

        self.counters.append(k)
        self.within(header, trip)
        self.counters.pop()

    def sometimes(self, body):
        if self.chance(0.25):
            self.within(f"if {self.condition()}:", body)
        else:
            body()

    def keep(self, value, array="out"):
        self.write(f"{array}[{self.random.randrange(SLOTS)}, y, x] = {value}")

    def reduction(self):
        s = self.name("s")
        self.write(f"{s} = {self.pick(0, 1, -7, 'x', 'm')}")
        folds = [f"{s} {op} ({{}})" for op in "+++-*^|&"] + [f"min({s}, {{}})", f"max({{}}, {s})"]
        misses = [f"({{}}) - {s}", f"{s} * 3 + ({{}})", f"{s} + {s} % 5 + ({{}})", "{}"]

        def fold():
            self.write(f"{s} = " + self.pick(*folds, *folds, *misses).format(self.integer()))

        def body(k):
            for _ in range(self.pick(1, 1, 1, 2)):
                self.sometimes(fold)
            if self.chance(0.1):
                self.write(f"own[y, x, {k}] = {s}")

        self.loop(body)
        self.keep(s)

    def float_reduction(self):
        s = self.name("s")
        self.write(f"{s} = {self.pick('0.0', '-0.0', '2.5')}")
        fold = self.pick(f"{s} + {{}}", f"{s} - {{}}", f"max({s}, {{}})", f"min({{}}, {s})")
        self.loop(
            lambda k: self.sometimes(lambda: self.write(f"{s} = " + fold.format(self.load(FLOATS))))
        )
        self.keep(s, "real")

    def contest(self):
        best, where, value = self.name("s"), self.name("s"), self.name("v")
        floats = self.chance(0.6)
        first = self.load(FLOATS) if floats and self.chance(0.3) else self.pick(0, -100, 100)
        self.write(f"{best}, {where} = {'float' if floats else 'int'}({first}), -1")

        def body(k):
            self.write(f"{value} = {f'float({self.load(FLOATS)})' if floats else self.integer()}")
            self.write(f"if {value} {self.pick('<', '>', '<', '>', '>=')} {best}:")
            self.write(f"    {best} = {self.pick(*[value] * 9, value + ' + 1')}")
            self.write(f"    {where} = {self.pick(k, k, k, f'{k} * 2 + x', where + ' + 1')}")

        self.loop(body)
        self.keep(best, "real" if floats else "out")
        self.keep(where)

    def search(self):
        found = self.name("s")
        self.write(f"{found} = -1")

        def leave(k):
            self.write(f"{found} = {self.pick(lambda: k, lambda: k, self.integer)()}")
            self.write(self.pick("break", "break", "break", "return"))

        def body(k):
            for _ in range(self.pick(1, 1, 2)):
                self.within(f"if {self.condition()}:", lambda: leave(k))

        self.loop(body)
        self.keep(found)

    def element(self):
        place = f"out[{self.random.randrange(SLOTS)}, y, x]"
        if self.chance(0.5):
            self.write(f"{place} = {self.pick(0, 'x')}")
        form = self.pick(f"{place} += ", f"{place} = {place} ^ ", f"{place} = ")
        self.loop(lambda k: self.sometimes(lambda: self.write(f"{form}({self.integer()})")))

    def row(self):
        def store(k):
            at = self.pick(k, k, k, k, f"{k} + 1", f"n - {k}", f"{k} // 2")
            old = self.pick("", "", f"own[y, x, {at}] + ", f"own[y, x, {k} - 1] + ")
            self.write(f"own[y, x, {at}] = {old}({self.integer()})")

        self.loop(lambda k: self.sometimes(lambda: store(k)))

    def record(self):
        count = self.pick(2, 3, 4)
        fields = self.random.sample(range(count), count) + self.pick([], [], [0])
        for field in fields[self.chance(0.15) :]:
            value = self.pick(self.integer, lambda: "x", lambda: "y")()
            self.write(f"by{count}[y, x, {field}] = {value}")

    def plain(self):
        for _ in range(self.pick(1, 2, 3)):
            self.sometimes(lambda: self.keep(self.integer()))

    def part(self):
        body = self.pick(
            *[self.reduction] * 3,
            *[self.contest, self.search, self.plain] * 2,
            self.float_reduction,
            self.element,
            self.row,
            self.record,
        )
        if self.chance(0.2):
            self.write("if j < 0:", "    return", f"if j >= {self.pick(8, 'n')}:", "    return")
        if self.chance(0.15):
            self.keep(-1)
        if self.chance(0.15):
            self.loop(lambda k: self.sometimes(body))
        else:
            self.sometimes(body)
