"""Walks expressions. Each gives the register that holds its value; the engine gives it meaning."""

from __future__ import annotations

import ast

from ._errors import RefusalError
from ._routines import to_text
from ._steps import describe_number

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ._routines import Record, Routine
    from ._scopes import Scope

OPERATIONS: dict[type[ast.AST], str] = {
    ast.Add: "ADD",
    ast.Sub: "SUBTRACT",
    ast.Mult: "MULTIPLY",
    ast.Div: "DIVIDE",
    ast.FloorDiv: "FLOOR_DIVIDE",
    ast.Mod: "MODULO",
    ast.Pow: "POWER",
    ast.BitAnd: "BIT_AND",
    ast.BitOr: "BIT_OR",
    ast.BitXor: "BIT_XOR",
    ast.LShift: "SHIFT_LEFT",
    ast.RShift: "SHIFT_RIGHT",
    ast.Eq: "EQUAL",
    ast.NotEq: "NOT_EQUAL",
    ast.Lt: "LESS",
    ast.LtE: "LESS_EQUAL",
    ast.Gt: "GREATER",
    ast.GtE: "GREATER_EQUAL",
    ast.Is: "IS",
    ast.IsNot: "IS",
    ast.In: "IN",
    ast.NotIn: "IN",
    ast.USub: "NEGATE",
    ast.UAdd: "PLUS",
    ast.Invert: "INVERT",
    ast.Not: "NOT",
}

_FILL = "write a `for` loop, which can fill an array from kernelcast.private(shape, dtype)"
_UNSUPPORTED: dict[type[ast.AST], tuple[str, str]] = {
    ast.ListComp: ("a list comprehension", _FILL),
    ast.SetComp: ("a set comprehension", _FILL),
    ast.DictComp: ("a dict comprehension", _FILL),
    ast.GeneratorExp: (
        "a generator expression here",
        "give it straight to sum, any or all, or write a `for` loop",
    ),
    ast.Dict: ("a dict", "use a tuple, a named tuple or an array"),
    ast.Set: ("a set", "use a tuple"),
    ast.Yield: ("`yield`", "store the values in an array"),
    ast.YieldFrom: ("`yield from`", "store the values in an array"),
    ast.Await: ("`await`", "wait outside the kernel, and pass the result in"),
    ast.MatMult: ("`@=` on an element", "write the sum of products as a `for` loop"),
}

PACK = -1
EXPLICIT_GLOBAL = 1  # the index of an OUTER that is never a closure's variable


def _describe_literal(value: object) -> Record:
    if value is None:
        return {"kind": "none"}
    if isinstance(value, str):
        return {"kind": "string", "text": to_text(value)}
    if number := describe_number(value, "this number"):
        return number
    if value is Ellipsis:
        raise RefusalError(
            "a kernel can use `...` only as the last index",
            "write an index or `:` for each dimension",
        )
    raise RefusalError("a kernel cannot use bytes", "use a tuple of ints, or pass an array")


def _drop_ellipsis(index: ast.expr) -> ast.expr:
    """`a[i, ...]` is `a[i,]`, and `a[...]` is `a[:]`."""
    match index:
        case ast.Tuple([first, *rest, ast.Constant(last)]) if last is Ellipsis:
            return ast.copy_location(ast.Tuple([first, *rest], ast.Load()), index)
        case ast.Constant(only) if only is Ellipsis:
            return ast.copy_location(ast.Slice(), index)
    return index


class Expressions:
    """The half of the walker that statements are built on."""

    def __init__(self, routine: Routine, scope: Scope) -> None:
        self.routine = routine
        self.scope = scope

    def closure(self, node: ast.FunctionDef | ast.Lambda) -> int:
        raise NotImplementedError

    def assign(self, target: ast.expr, value: int) -> None:
        raise NotImplementedError

    def value(self, node: ast.expr) -> int:
        walk = getattr(self, f"value_of_{type(node).__name__.lower()}", None)
        return int(walk(node)) if walk else self.unsupported(node, node)

    def unsupported(self, node: ast.expr | ast.stmt, part: ast.AST) -> int:
        unknown = ("this expression", "compute it outside the kernel, and pass the result in")
        what, advice = _UNSUPPORTED.get(type(part), unknown)
        return self.routine.refuse(node, f"a kernel cannot use {what}", advice)

    def copy(self, node: ast.expr, register: int) -> int:
        return self.routine.compute("MOVE", node, operands=[register])

    def literal(self, node: ast.expr, value: object) -> int:
        try:
            return self.routine.compute("LITERAL", node, literal=_describe_literal(value))
        except RefusalError as refusal:
            return self.routine.refuse(node, refusal.problem, refusal.advice)

    def variable(self, node: ast.expr | ast.stmt, name: str) -> int:
        scope, owner = self.scope, self.scope.owner(name)
        if owner is None:
            index = EXPLICIT_GLOBAL if name in scope.globals else 0
            return self.routine.compute("OUTER", node, name=scope.mangle(name), index=index)
        if name not in owner.registers:
            problem = f"a kernel can only pass `**{name}` on to another call"
            return self.routine.refuse(node, problem, "give each parameter a name")
        if owner is not scope:
            return self.routine.compute("CAPTURED", node, index=scope.capture(name))
        return scope.registers[name]

    def call_builtin(self, node: ast.expr | ast.stmt, name: str, *operands: int) -> int:
        callee = self.routine.compute("LITERAL", node, literal={"kind": "builtin", "text": name})
        return self.routine.compute("CALL", node, operands=[callee, *operands], results=1)

    def operate(self, node: ast.expr | ast.stmt, operator: ast.AST, *operands: int) -> int:
        if isinstance(operator, ast.MatMult):
            return self.call_builtin(node, "tile.matmul", *operands)
        operation = OPERATIONS[type(operator)]
        result = self.routine.compute("OPERATE", node, operation=operation, operands=[*operands])
        if isinstance(operator, ast.IsNot | ast.NotIn):
            return self.operate(node, ast.Not(), result)
        return result

    def branch(self, node: ast.expr, label: int, when: bool) -> None:
        """Jumps if the truth of `node` is `when`. Its operands' values never have to merge."""
        if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
            self.branch(node.operand, label, not when)
        elif isinstance(node, ast.BoolOp):
            decisive = isinstance(node.op, ast.Or)
            done = self.routine.new_label()
            for operand in node.values[:-1]:
                self.branch(operand, label if decisive == when else done, decisive)
            self.branch(node.values[-1], label, when)
            self.routine.do("LABEL", node, label=done)
        else:
            self.jump(node, self.value(node), label, when)

    def jump(self, node: ast.expr, register: int, label: int, when: bool) -> None:
        action = "JUMP_IF" if when else "JUMP_UNLESS"
        self.routine.do(action, node, operands=[register], label=label)

    def place(self, node: ast.Attribute | ast.Subscript) -> Record:
        """The fields that GET, SET and UPDATE have in common."""
        holder = self.value(node.value)
        if isinstance(node, ast.Attribute):
            return {"operands": [holder], "name": self.scope.mangle(node.attr)}
        return {"operands": [holder, self.value(_drop_ellipsis(node.slice))]}

    def value_of_constant(self, node: ast.Constant) -> int:
        return self.literal(node, node.value)

    def value_of_name(self, node: ast.Name) -> int:
        register = self.variable(node, node.id)
        return self.copy(node, register) if node.id in self.scope.volatile else register

    def value_of_namedexpr(self, node: ast.NamedExpr) -> int:
        value = self.value(node.value)
        self.assign(node.target, value)
        return value

    def value_of_unaryop(self, node: ast.UnaryOp) -> int:
        match node:
            # The least int is not the negation of an int.
            case ast.UnaryOp(ast.USub(), ast.Constant(int(magnitude))):
                return self.literal(node, -magnitude)
        return self.operate(node, node.op, self.value(node.operand))

    def value_of_binop(self, node: ast.BinOp) -> int:
        # A long sum leans left, so this loops where it might have recursed.
        chain = [node]
        while isinstance(chain[-1].left, ast.BinOp):
            chain.append(chain[-1].left)
        result = self.value(chain[-1].left)
        for link in reversed(chain):
            result = self.operate(link, link.op, result, self.value(link.right))
        return result

    def value_of_boolop(self, node: ast.BoolOp) -> int:
        result, done = self.routine.temporaries(), self.routine.new_label()
        for operand in node.values:
            self.routine.do("MOVE", operand, target=result, operands=[self.value(operand)])
            if operand is not node.values[-1]:
                self.jump(operand, result, done, isinstance(node.op, ast.Or))
        self.routine.do("LABEL", node, label=done)
        return result

    def comparand(self, operator: ast.cmpop, node: ast.expr) -> int:
        """To look for a number in bytes is to look for it in a tuple of them."""
        match operator, node:
            case ast.In() | ast.NotIn(), ast.Constant(bytes(text)):
                codes = [self.literal(node, code) for code in text]
                return self.routine.compute("TUPLE", node, operands=codes)
        return self.value(node)

    def value_of_compare(self, node: ast.Compare) -> int:
        left = self.value(node.left)
        if len(node.ops) == 1:
            right = self.comparand(node.ops[0], node.comparators[0])
            return self.operate(node, node.ops[0], left, right)
        result, done = self.routine.temporaries(), self.routine.new_label()
        for operator, operand in zip(node.ops, node.comparators, strict=True):
            right = self.value(operand)
            outcome = self.operate(node, operator, left, right)
            self.routine.do("MOVE", node, target=result, operands=[outcome])
            if operand is not node.comparators[-1]:
                self.jump(node, result, done, False)
            left = right
        self.routine.do("LABEL", node, label=done)
        return result

    def value_of_ifexp(self, node: ast.IfExp) -> int:
        routine = self.routine
        result, otherwise, done = routine.temporaries(), routine.new_label(), routine.new_label()
        self.branch(node.test, otherwise, False)
        routine.do("MOVE", node.body, target=result, operands=[self.value(node.body)])
        routine.do("JUMP", node, label=done)
        routine.do("LABEL", node, label=otherwise)
        routine.do("MOVE", node.orelse, target=result, operands=[self.value(node.orelse)])
        routine.do("LABEL", node, label=done)
        return result

    def value_of_tuple(self, node: ast.Tuple | ast.List) -> int:
        return self.routine.compute("TUPLE", node, operands=[*map(self.value, node.elts)])

    value_of_list = value_of_tuple

    def value_of_starred(self, node: ast.Starred) -> int:
        return self.routine.compute("SPREAD", node, operands=[self.value(node.value)], results=PACK)

    def value_of_slice(self, node: ast.Slice) -> int:
        parts = (node.lower, node.upper, node.step)
        operands = [self.value(part) if part else self.literal(node, None) for part in parts]
        return self.routine.compute("SLICE", node, operands=operands)

    def value_of_subscript(self, node: ast.Attribute | ast.Subscript) -> int:
        return self.routine.compute("GET", node, **self.place(node))

    value_of_attribute = value_of_subscript

    def value_of_call(self, node: ast.Call) -> int:
        operands = [self.value(node.func), *map(self.value, node.args)]
        names: list[str | None] = [None] * len(operands)
        for keyword in node.keywords:
            if keyword.arg:
                operands.append(self.value(keyword.value))
                names.append(keyword.arg)
            # A decorator passes its own `**kwargs` on, and here those are always empty.
            elif getattr(keyword.value, "id", "") != self.scope.keywords:
                problem = "a kernel cannot unpack keywords with `**`"
                return self.routine.refuse(keyword.value, problem, "write each keyword out")
        return self.routine.compute("CALL", node, operands=operands, names=names, results=1)

    def value_of_joinedstr(self, node: ast.JoinedStr) -> int:
        return self.routine.compute("JOIN", node, operands=[*map(self.value, node.values)])

    def value_of_formattedvalue(self, node: ast.FormattedValue) -> int:
        if node.format_spec:
            problem = "a kernel cannot use a format specification"
            return self.routine.refuse(node, problem, "write the value alone, as in f'{x}'")
        return self.value(node.value)

    def value_of_lambda(self, node: ast.Lambda) -> int:
        return self.closure(node)
