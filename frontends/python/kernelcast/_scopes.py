"""Decides what each name in a function refers to."""

from __future__ import annotations

import ast
import itertools

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ._syntax import Function

_OWN_SCOPE = (ast.Lambda, ast.ClassDef, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


def class_of(qualified_name: str) -> str:
    """The innermost class around a function, or ""."""
    pairs = itertools.pairwise(qualified_name.split("."))
    classes = [outer for outer, inner in pairs if "<" not in outer and inner != "<locals>"]
    return classes[-1] if classes else ""


def assigned_by(target: ast.expr) -> list[str]:
    names = [node for node in ast.walk(target) if isinstance(node, ast.Name)]
    return [name.id for name in names if isinstance(name.ctx, ast.Store)]


class Scope:
    """The names of one function. Its parameters have the first registers, and its locals the next.

    `parent` is the function around it, if that is kernel code too.
    """

    def __init__(self, node: Function, parent: Scope | None, class_name: str) -> None:
        self.parent = parent
        self.class_name = class_name
        self.globals: set[str] = set()
        self.nonlocals: set[str] = set()
        self.volatile: set[str] = set()  # may be assigned in the middle of an expression
        self.captures: list[str] = []

        given = node.args
        self.parameters = [a.arg for a in (*given.posonlyargs, *given.args, *given.kwonlyargs)]
        self.keywords = given.kwarg.arg if given.kwarg else None
        rest = [given.vararg.arg] if given.vararg else []
        assigned = self._scan(node.body if isinstance(node.body, list) else [node.body])
        own = [name for name in assigned if name not in self.globals and name not in self.nonlocals]
        names = dict.fromkeys([*self.parameters, *rest, *own])
        self.registers = {name: register for register, name in enumerate(names)}

    def _scan(self, body: list[ast.stmt] | list[ast.expr]) -> list[str]:
        assigned = []
        pending: list[ast.AST] = [*reversed(body)]
        while pending:
            match node := pending.pop():
                case ast.Name(name, ast.Store() | ast.Del()):
                    assigned.append(name)
                case ast.FunctionDef(name) | ast.AsyncFunctionDef(name):
                    assigned.append(name)
                    continue
                case ast.Global(names):
                    self.globals.update(names)
                case ast.Nonlocal(names):
                    self.nonlocals.update(names)
                case ast.NamedExpr(ast.Name(name)):
                    self.volatile.add(name)
            if not isinstance(node, _OWN_SCOPE):
                pending += ast.iter_child_nodes(node)
        return assigned

    def mangle(self, name: str) -> str:
        """The name as Python stores it: `__x` in class C is `_C__x`."""
        prefix = self.class_name.lstrip("_")
        is_private = prefix and name.startswith("__") and not name.endswith("__")
        return f"_{prefix}{name}" if is_private else name

    def stored_names(self) -> list[str]:
        return [self.mangle(name) for name in self.registers]

    def owner(self, name: str) -> Scope | None:
        """The scope whose variable this is; None if it is outside kernel code."""
        if name in self.registers or name == self.keywords:
            return self
        return self.parent.owner(name) if self.parent and name not in self.globals else None

    def capture(self, name: str) -> int:
        """The place of an enclosing scope's variable among those that this one reads."""
        if name not in self.captures:
            self.captures.append(name)
        return self.captures.index(name)
