"""A syntax tree is accepted only if it is the one that the function was compiled from."""

import ast
import linecache

import pytest

from kernelcast import _errors, _scopes, _source, _syntax


def body_of(function, texts=None):
    node, _, _ = _syntax.find(function, {} if texts is None else texts)
    return ast.unparse(node.body)


def rewrite(module, old, new):
    with open(module.__file__, "r+", encoding="utf-8") as file:
        text = file.read().replace(old, new)
        file.seek(0)
        file.write(text)
        file.truncate()
    linecache.clearcache()


@pytest.mark.parametrize(
    "source",
    [
        "import math\ndef f(x):\n    return math.sin(x)\n",
        "import math\nclass C:\n    def g(self, x):\n        return math.sin(x)\nf = C.g\n",
        "def make(n):\n    def g(x):\n        return x + n\n    return g\nf = make(1)\n",
        "from __future__ import annotations\ndef f(x: Missing):\n    return x\n",
        "def f(x):\n\tif x:\n\t\treturn 1e999 * 0\n",
    ],
)
def test_a_plain_function_is_found_without_compiling_its_file(define, source):
    function = define(source).f
    _syntax._compile_file.cache_clear()
    node, _, _ = _syntax.find(function, {})
    assert ast.dump(node) in ast.dump(ast.parse(source))
    assert _syntax._compile_file.cache_info().misses == 0


def test_lambdas_on_one_line_are_told_apart(define):
    module = define("fs = lambda: 1, lambda: 2, lambda: lambda: 3")
    first, second, outer = module.fs
    assert [body_of(f) for f in (first, second, outer, outer())] == ["1", "2", "lambda: 3", "3"]


@pytest.mark.parametrize(
    ("old", "new"), [("+", "-"), ("0.0", "1.0"), ("0.0", "0_0"), ("x +", "y +"), ("def", "\ndef")]
)
def test_an_edited_function_is_refused(define, old, new):
    module = define("def f(x, y):\n    return x + 0.0\n")
    rewrite(module, old, new)
    with pytest.raises(_errors.RefusalError, match="has changed since"):
        body_of(module.f)


def test_remembered_text_outlives_an_edit(define):
    module = define("def f(x):\n    return x + 1\n")
    texts = _source.remember(module.f)
    rewrite(module, "+", "-")
    assert body_of(module.f, texts) == "return x + 1"


def test_text_that_travelled_is_found_under_its_own_name(define):
    module = define("def f(x):\n    return x + 1\n")
    texts = _source.remember(module.f)
    module.f.__code__ = module.f.__code__.replace(co_filename="<elsewhere>")
    assert _syntax.find(module.f, texts)[1] == module.__file__


def test_an_assert_that_pytest_rewrote_is_found():
    def checked(x):
        assert x > 0

    assert body_of(checked) == "assert x > 0"


def test_a_cell_that_was_compiled_a_statement_at_a_time_is_found(monkeypatch):
    cell = "from math import pi\nf = lambda: (\npi.hex())\n"
    monkeypatch.setitem(linecache.cache, "<cell>", (0, None, cell.splitlines(True), "<cell>"))
    names = {}
    for statement in ast.parse(cell).body:
        exec(compile(ast.Module([statement], []), "<cell>", "exec"), names)
    assert body_of(names["f"]) == "pi.hex()"


@pytest.mark.parametrize(
    ("name", "expected"),
    [("f", ""), ("C.f", "C"), ("f.<locals>.g", ""), ("A.B.f.<locals>.<lambda>", "B")],
)
def test_the_class_that_mangles_names(name, expected):
    assert _scopes.class_of(name) == expected
