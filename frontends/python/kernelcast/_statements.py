"""Walks statements, and so whole functions, into routines of registers and jumps."""

from __future__ import annotations

import ast
import builtins
from contextlib import suppress

from . import _syntax
from ._errors import RefusalError
from ._expressions import OPERATIONS, Expressions
from ._intrinsics import COMPILED_IN
from ._routines import Routine, to_text
from ._scopes import Scope, assigned_by, class_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FunctionType

    from ._errors import Listing
    from ._routines import Record
    from ._source import Texts

_TEST_FIRST = "test for the failure with `if`, or catch the error around `execute`"
_OUTSIDE = "move it outside the kernel"
_UNSUPPORTED: dict[type[ast.AST], tuple[str, str]] = {
    ast.Try: ("`try`", _TEST_FIRST),
    ast.TryStar: ("`try`", _TEST_FIRST),
    ast.With: ("`with`", "put it around `execute`"),
    ast.Match: ("`match`", "write `if` and `elif`"),
    ast.Import: ("`import`", "import at the top of the module"),
    ast.ImportFrom: ("`import`", "import at the top of the module"),
    ast.ClassDef: ("a class definition", _OUTSIDE),
    ast.AsyncFunctionDef: ("`async def`", "write a plain `def`"),
}


def walk(function: FunctionType, texts: Texts, listing: Listing) -> Record:
    """The routine of a Python function, whose source is added to `listing`."""
    code = function.__code__
    try:
        node, file, lines = _syntax.find(function, texts)
        numbers = range(code.co_firstlineno, (node.end_lineno or 0) + 1)
        listing.functions.append((file, numbers, lines))
        scope = Scope(node, None, class_of(code.co_qualname))
        routine = Routine(to_text(function.__name__), file, node.lineno, scope.stored_names())
        return Walker(routine, scope, function, listing).walk(node, _count_defaults(function))
    except RecursionError:
        problem = f"the function '{code.co_name}' nests too deeply"
        raise RefusalError(problem, "split its longest expression into statements") from None


def _count_defaults(function: FunctionType) -> int:
    """The parameters from the first that has a default. Any later one without is refused in use."""
    code = function.__code__
    positional = min(len(function.__defaults__ or ()), code.co_argcount)
    return positional + code.co_kwonlyargcount if positional or function.__kwdefaults__ else 0


class Walker(Expressions):
    """Walks one function, which is `function` or is defined inside it."""

    def __init__(
        self, routine: Routine, scope: Scope, function: FunctionType, listing: Listing
    ) -> None:
        super().__init__(routine, scope)
        self.function = function
        self.listing = listing
        self.loops: list[tuple[int, int]] = []  # the labels for `continue` and `break`

    def walk(self, node: _syntax.Function, defaults: int) -> Record:
        if node.args.vararg and node.args.kwonlyargs:
            problem = "a kernel cannot have parameters after `*args`"
            self.routine.refuse(node, problem, "put them before it")
        self.pin_constants(node.args)
        if isinstance(node, ast.Lambda):
            self.routine.do("RETURN", node.body, operands=[self.value(node.body)])
        else:
            self.run(node.body if isinstance(node, ast.FunctionDef) else [node])
            self.routine.do("RETURN", None)
        return self.routine.finish(len(self.scope.parameters), defaults, bool(node.args.vararg))

    def pin_constants(self, parameters: ast.arguments) -> None:
        """Compiles in those that are marked `Constant[...]`, or with another name for that."""
        for parameter in (*parameters.posonlyargs, *parameters.args, *parameters.kwonlyargs):
            if not (hint := parameter.annotation):
                continue
            marker = self.look_up(hint.value if isinstance(hint, ast.Subscript) else hint)
            if any(note is COMPILED_IN for note in getattr(marker, "__metadata__", ())):
                self.call_builtin(hint, "tile.ensure_constant", self.scope.registers[parameter.arg])

    def closure(self, node: ast.FunctionDef | ast.Lambda) -> int:
        if node.args.defaults or any(node.args.kw_defaults):
            problem = "a function that is defined inside a kernel cannot have defaults"
            return self.routine.refuse(node, problem, f"pass every argument, or {_OUTSIDE}")
        scope = Scope(node, self.scope, self.scope.class_name)
        name = getattr(node, "name", "<lambda>")
        inner = Routine(name, self.routine.file, node.lineno, scope.stored_names())
        routine = Walker(inner, scope, self.function, self.listing).walk(node, 0)
        operands = [self.variable(node, captured) for captured in scope.captures]
        return self.routine.compute("CLOSURE", node, routine=routine, operands=operands)

    def run(self, body: list[ast.stmt]) -> None:
        for node in body:
            top = self.routine.top
            if walk := getattr(self, f"run_{type(node).__name__.lower()}", None):
                walk(node)
            else:
                what, advice = _UNSUPPORTED.get(type(node), ("this statement", _OUTSIDE))
                self.routine.refuse(node, f"a kernel cannot use {what}", advice)
            self.routine.top = top

    def set_variable(self, node: ast.expr | ast.stmt, name: str, value: int) -> None:
        if name in self.scope.registers:
            self.routine.do("MOVE", node, target=self.scope.registers[name], operands=[value])
        else:
            problem = f"a kernel cannot assign to '{name}', which belongs to an outer scope"
            self.routine.refuse(node, problem, "return the value, or store it in an array")

    def store(self, action: str, node: ast.expr | ast.stmt, place: Record, value: int) -> None:
        self.routine.do(action, node, **place | {"operands": [*place["operands"], value]})

    def assign(self, target: ast.expr, value: int) -> None:
        match target:
            case ast.Name(name):
                self.set_variable(target, name, value)
            case ast.Attribute() | ast.Subscript():
                self.store("SET", target, self.place(target), value)
            case ast.Tuple(parts) | ast.List(parts):
                if any(isinstance(part, ast.Starred) for part in parts):
                    problem = "a kernel cannot assign to a name with `*`"
                    self.routine.refuse(target, problem, "name each item, or take a slice")
                first = self.routine.temporaries(len(parts))
                self.routine.do(
                    "SPREAD", target, target=first, results=len(parts), operands=[value]
                )
                for offset, part in enumerate(parts):
                    self.assign(part, first + offset)

    def run_assign(self, node: ast.Assign) -> None:
        value = self.value(node.value)
        if len(node.targets) > 1:
            value = self.copy(node.value, value)
        for target in node.targets:
            self.assign(target, value)

    def run_annassign(self, node: ast.AnnAssign) -> None:
        if node.value:
            self.assign(node.target, self.value(node.value))

    def run_augassign(self, node: ast.AugAssign) -> None:
        if isinstance(node.target, ast.Name):
            operands = self.value(node.target), self.value(node.value)
            self.assign(node.target, self.operate(node, node.op, *operands))
        elif operation := OPERATIONS.get(type(node.op)):
            place = self.place(node.target) | {"operation": operation}
            self.store("UPDATE", node, place, self.value(node.value))
        else:
            self.unsupported(node, node.op)

    def run_delete(self, node: ast.Delete) -> None:
        for target in node.targets:
            if isinstance(target, ast.Name) and target.id in self.scope.registers:
                self.routine.do("UNSET", target, target=self.scope.registers[target.id])
            else:
                problem = "a kernel can delete only its own variables"
                self.routine.refuse(target, problem, "assign a new value instead")

    def run_expr(self, node: ast.Expr) -> None:
        if not isinstance(node.value, ast.Constant):
            self.value(node.value)

    def run_pass(self, node: ast.Pass | ast.Global | ast.Nonlocal) -> None:
        """Nothing happens. The scope has seen the declarations."""

    run_global = run_nonlocal = run_pass

    def run_return(self, node: ast.Return) -> None:
        self.routine.do("RETURN", node, operands=[self.value(node.value)] if node.value else [])

    def run_functiondef(self, node: ast.FunctionDef) -> None:
        decorators = [self.value(decorator) for decorator in node.decorator_list]
        value = self.closure(node)
        for decorator in reversed(decorators):
            value = self.routine.compute("CALL", node, operands=[decorator, value], results=1)
        self.set_variable(node, node.name, value)

    def run_if(self, node: ast.If) -> None:
        routine = self.routine
        done, top = routine.new_label(), routine.top
        rest: list[ast.stmt] = [node]
        while len(rest) == 1 and isinstance(arm := rest[0], ast.If):
            otherwise = routine.new_label()
            self.branch(arm.test, otherwise, False)
            routine.top = top
            self.run(arm.body)
            routine.do("JUMP", arm, label=done)
            routine.do("LABEL", arm, label=otherwise)
            rest = arm.orelse
        self.run(rest)
        routine.do("LABEL", node, label=done)

    def finish_loop(self, node: ast.While | ast.For, head: int, exhausted: int) -> None:
        done = self.routine.new_label()
        self.loops.append((head, done))
        self.run(node.body)
        self.loops.pop()
        self.routine.do("JUMP", node, label=head)
        self.routine.do("LABEL", node, label=exhausted)
        self.run(node.orelse)
        self.routine.do("LABEL", node, label=done)

    def run_while(self, node: ast.While) -> None:
        head, exhausted = self.routine.new_label(), self.routine.new_label()
        self.routine.do("LABEL", node, label=head)
        self.branch(node.test, exhausted, False)
        self.finish_loop(node, head, exhausted)

    def begin_for(self, items: ast.expr, exhausted: int) -> tuple[int, int]:
        """Gives the label of the loop's head, and the register of its item."""
        routine = self.routine
        head = routine.new_label()
        iterator = routine.compute("ITERATE", items, operands=[self.value(items)])
        routine.do("LABEL", items, label=head)
        return head, routine.compute("NEXT", items, operands=[iterator], results=1, label=exhausted)

    def run_for(self, node: ast.For) -> None:
        exhausted = self.routine.new_label()
        head, item = self.begin_for(node.iter, exhausted)
        self.assign(node.target, item)
        self.finish_loop(node, head, exhausted)

    def value_of_call(self, node: ast.Call) -> int:
        match node:
            case ast.Call(callee, [ast.GeneratorExp() as generator], []):
                reducer = self.look_up(callee)
                if reducer is sum or reducer is any or reducer is all:
                    self.value(callee)  # so that a launch notices if the name is given to another
                    return self.reduce(reducer, generator)
        return super().value_of_call(node)

    def reduce(self, reducer: object, node: ast.GeneratorExp) -> int:
        """`sum`, `any` or `all` of a generator, as loops whose variables are temporaries."""
        routine, outer = self.routine, self.scope.registers
        result = self.literal(node, 0 if reducer is sum else reducer is all)
        head = done = routine.new_label()
        for clause in node.generators:
            head, item = self.begin_for(clause.iter, head)
            own = {name: routine.temporaries() for name in assigned_by(clause.target)}
            self.scope.registers = self.scope.registers | own
            self.assign(clause.target, item)
            for condition in clause.ifs:
                self.branch(condition, head, False)
        if reducer is sum:
            value, after = self.operate(node, ast.Add(), result, self.value(node.elt)), head
        else:
            self.branch(node.elt, head, reducer is all)
            value, after = self.literal(node, reducer is any), done
        routine.do("MOVE", node, target=result, operands=[value])
        routine.do("JUMP", node, label=after)
        routine.do("LABEL", node, label=done)
        self.scope.registers = outer
        return result

    def run_continue(self, node: ast.Continue) -> None:
        self.routine.do("JUMP", node, label=self.loops[-1][0])

    def run_break(self, node: ast.Break) -> None:
        self.routine.do("JUMP", node, label=self.loops[-1][1])

    def run_assert(self, node: ast.Assert) -> None:
        if __debug__:
            text = _message(node.msg or node.test)
            self.routine.do("ASSERT", node, operands=[self.value(node.test)], text=text)

    def look_up(self, node: ast.expr | None) -> object:
        """What a dotted name outside kernel code stands for now, or None."""
        if isinstance(node, ast.Attribute):
            return getattr(self.look_up(node.value), node.attr, None)
        if not isinstance(node, ast.Name) or self.scope.owner(node.id):
            return None
        cells = zip(
            self.function.__code__.co_freevars, self.function.__closure__ or (), strict=True
        )
        if cell := dict(cells).get(node.id):
            with suppress(ValueError):
                return cell.cell_contents
        return self.function.__globals__.get(node.id, getattr(builtins, node.id, None))

    def run_raise(self, node: ast.Raise) -> None:
        call = node.exc if isinstance(node.exc, ast.Call) else None
        raised = self.look_up(call.func if call else node.exc)
        if not (isinstance(raised, type) and issubclass(raised, Exception)):
            problem = "a kernel can raise only a class of Exception, by its name"
            self.routine.refuse(node, problem, "write, for instance, raise ValueError('why')")
            return
        self.listing.exceptions[raised.__name__] = raised
        text = _message(call.args[0]) if call and call.args else raised.__name__
        self.routine.do("RAISE", node, name=raised.__name__, text=text)


def _message(node: ast.expr) -> str:
    """The messages of traps are fixed, so any but a constant is shown as it was written."""
    return to_text(str(node.value) if isinstance(node, ast.Constant) else ast.unparse(node))
