"""Finds a function's syntax tree.

A text counts as the function's source only if it compiles to the function's own code. So a file
that was edited after its import can never give another kernel than the one that Python holds.
"""

from __future__ import annotations

import ast
import functools
import marshal
import os
import sys
import warnings
from types import CodeType, ModuleType

from . import _source
from ._errors import RefusalError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from types import FunctionType
    from typing import Any

    Function = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda

_FILE = "<kernelcast>"
_NESTED, _FUTURE_ANNOTATIONS = 0x10, 0x1000000  # flags of code
_FAR_LINE = 1 << 28
_CODE_FIELDS = (
    "co_name",
    "co_argcount",
    "co_posonlyargcount",
    "co_kwonlyargcount",
    "co_flags",
    "co_code",
    "co_names",
    "co_varnames",
    "co_freevars",
    "co_cellvars",
    "co_firstlineno",
    "co_linetable",
    "co_exceptiontable",
)


def nested_codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from nested_codes(constant)


def _fingerprint(value: Any) -> object:
    """Equal for equal code. Code's own `==` fails on a constant that is NaN."""
    if not isinstance(value, CodeType):
        return marshal.dumps(value, 0)
    return [getattr(value, name) for name in _CODE_FIELDS], list(map(_fingerprint, value.co_consts))


def _position(code: CodeType, among: list[CodeType]) -> int | None:
    for position, other in enumerate(among):
        if other.co_firstlineno == code.co_firstlineno and (
            other == code or _fingerprint(other) == _fingerprint(code)
        ):
            return position
    return None


def _compile(source: str | ast.Module, flags: int) -> Any:
    # Whatever there is to warn of was said at the import.
    warnings.filterwarnings("ignore", module=_FILE)
    return compile(source, _FILE, "exec", flags | ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)


def _first_line(node: ast.stmt | ast.Lambda) -> int:
    return min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))


def _definitions(tree: ast.AST, code: CodeType) -> list[Function]:
    """The functions with the code's name and line."""
    return [
        node
        for node in ast.walk(tree)
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda)
        and getattr(node, "name", "<lambda>") == code.co_name
        and _first_line(node) == code.co_firstlineno
    ]


def _excerpt(function: FunctionType, lines: list[str]) -> str:
    """The function's own lines, where they were, in a guess at the surroundings that shape code."""
    code = function.__code__
    first = code.co_firstlineno
    last = max(line or first for _, line, _, _ in code.co_positions())
    indentation = len(lines[first - 1]) - len(lines[first - 1].lstrip())
    while last < len(lines) and lines[last][: indentation + 1].isspace():
        last += 1
    if code.co_flags & _NESTED:
        opening = f"def _({', '.join(code.co_freevars)}):\n"
    else:
        opening = "if True:\n" if indentation else ""
    names = {name for nested in nested_codes(code) for name in nested.co_names}
    modules = [name for name in names if isinstance(function.__globals__.get(name), ModuleType)]
    imports = [f"\nimport {name}" for name in modules]
    return "".join(
        [opening, "\n" * (first - 1 - bool(opening)), *lines[first - 1 : last], *imports]
    )


class _Unit:
    """A text that was compiled in one piece; with a `line`, only the statement that holds it."""

    def __init__(self, text: str, flags: int, rewriter: Any = None, line: int = 0) -> None:
        self.text, self.flags, self.rewriter, self.line = text, flags, rewriter, line
        self.tree = self._parse()
        if rewriter or line:
            self.codes = self._compile(self._parse())
        else:
            self.codes = list(nested_codes(_compile(text, flags)))

    def _parse(self) -> ast.Module:
        tree: ast.Module = _compile(self.text, self.flags | ast.PyCF_ONLY_AST)
        if self.line:
            tree.body = [s for s in tree.body if _first_line(s) <= self.line <= (s.end_lineno or 0)]
        return tree

    def _compile(self, tree: ast.Module) -> list[CodeType]:
        if self.rewriter:
            rewrite = sys.modules["_pytest.assertion.rewrite"].rewrite_asserts
            rewrite(tree, self.text.encode(), _FILE, self.rewriter.config)
        return list(nested_codes(_compile(tree, self.flags)))

    def find(self, code: CodeType) -> Function | None:
        position = _position(code, self.codes)
        if position is None:
            return None
        line = code.co_firstlineno
        statements = [s for s in self.tree.body if _first_line(s) <= line <= (s.end_lineno or 0)]
        found = [node for statement in statements for node in _definitions(statement, code)]
        if len(found) == 1:
            return found[0]
        # Lambdas share a line. Given a line each, they show which of them makes this code.
        tree = self._parse()
        marked = [node for statement in tree.body for node in _definitions(statement, code)]
        for number, node in enumerate(marked):
            node.lineno = node.end_lineno = _FAR_LINE + number
            node.end_col_offset = node.col_offset
        codes = self._compile(tree)
        if len(codes) != len(self.codes):
            return None
        return found[codes[position].co_firstlineno - _FAR_LINE]


_compile_file = functools.lru_cache(maxsize=4)(_Unit)


def _match(function: FunctionType, lines: list[str]) -> Function | None:
    """Tries each way in which the lines may have been compiled, the cheapest first."""
    code = function.__code__
    flags = code.co_flags & _FUTURE_ANNOTATIONS
    loader = function.__globals__.get("__loader__")
    rewriter = loader if type(loader).__module__ == "_pytest.assertion.rewrite" else None
    ways: tuple[Callable[[], _Unit], ...] = (
        lambda: _Unit(_excerpt(function, lines), flags),
        lambda: _compile_file("".join(lines), flags, rewriter),
        # A notebook compiles a cell one statement at a time.
        lambda: _Unit("".join(lines), flags, line=code.co_firstlineno),
    )
    for way in ways if 0 < code.co_firstlineno <= len(lines) else ():
        try:
            if node := way().find(code):
                return node
        except (SyntaxError, ValueError):
            continue
    return None


def find(function: FunctionType, texts: _source.Texts) -> tuple[Function, str, list[str]]:
    """The function's tree, its file, and the lines of that, which are added to `texts`."""
    tried: list[list[str]] = []
    for file, lines in _source.candidates(function, texts):
        if not lines or lines in tried:
            continue
        tried.append(lines)
        if node := _match(function, lines):
            if lines not in texts.setdefault(file, []):
                texts[file].append(lines)
            return node, file, lines
    name, file = function.__code__.co_name, function.__code__.co_filename
    if os.path.isfile(file):
        raise RefusalError(
            f"the source of '{name}' in {file} has changed since it was imported, or an import "
            "hook has rewritten the function",
            "reload the module or restart Python, so that the function and its source agree",
        )
    raise RefusalError(
        f"the source of '{name}' cannot be found in {file}, and kernels are compiled from source",
        "define it in a .py file or a notebook cell; for generated code, write it to a file and "
        "import that, or put its lines in linecache.cache under the file name given to compile()",
    )
