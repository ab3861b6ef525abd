"""Answers the typing engine's questions about Python's objects, for one specialisation.

Every answer leaves steps behind, by which a later launch checks that it would be the same.
"""

from __future__ import annotations

from types import FunctionType, MethodType, ModuleType

from . import _builtins, _native, _statements
from ._errors import ArgumentError, Listing, RefusalError
from ._expressions import EXPLICIT_GLOBAL
from ._kernel import Kernel, unwrap
from ._routines import to_text
from ._steps import Steps, describe_number, is_instance

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ._native import Axes, Range
    from ._routines import Record
    from ._source import Texts

_MOST_ITEMS = 255
_MODULES_OF_CONSTANTS = ("math", "cmath", "numpy")


class Oracle:
    """With `exporting`, numbers that do not come from the arguments are compiled in."""

    def __init__(
        self,
        function: FunctionType,
        arguments: tuple[Any, ...],
        keywords: tuple[str, ...],
        texts: Texts,
        exporting: bool,
    ) -> None:
        self._texts, self._exporting, self._keywords = texts, exporting, keywords
        self._steps = Steps()
        self._listing = Listing()
        self._descriptions: dict[int, Record] = {}
        self._constants: set[int] = set()
        self._functions: dict[int, int] = {}  # the plain function behind each callable
        self._by_code: dict[int, list[int]] = {}

        code = function.__code__
        self._root = self._steps.start("function", 0, function, code.co_name)
        positional = len(arguments) - len(keywords)
        if code.co_kwonlyargcount and positional > code.co_argcount:
            raise ArgumentError(
                f"kernel '{code.co_name}' takes {code.co_argcount} positional arguments after its "
                f"range, but was given {positional}"
            )
        names = [*code.co_varnames[: min(code.co_argcount, positional)]]
        names += [f"argument {index + 1}" for index in range(len(names), positional)]
        self._arguments = [
            self._steps.start("argument", index, arguments[index], name)
            for index, name in enumerate((*names, *keywords))
        ]
        self._from_arguments = set(self._arguments)
        try:
            for at in self._arguments:
                self._steps.check_argument(at)
                self.describe(at)
        except RefusalError as refusal:
            raise ArgumentError(f"kernel '{code.co_name}': {refusal}") from None

    def compile(self, range: Axes | Range | None, fastmath: bool) -> _native.Program:
        unnamed: list[str | None] = [None] * (len(self._arguments) - len(self._keywords))
        names = [*unnamed, *self._keywords]
        return _native.compile(
            self, self._root, self._arguments, names, range, fastmath, self._listing
        )

    def plan(self, program: _native.Program) -> _native.Plan:
        steps = self._steps
        for pin in program.pins():
            steps.pin(*pin)
        bindings = [steps.bind(at, name, imaginary) for name, at, imaginary in program.inputs()]
        return steps.plan(program, bindings, len(self._arguments), self._keywords, self._listing)

    def answer(self, question: str, arguments: tuple[Any, ...]) -> object:
        """What the extension calls. Bytes are a refusal."""
        try:
            return getattr(self, question)(*arguments)
        except RefusalError as refusal:
            return to_text(f"{refusal.problem}\n{refusal.advice}".rstrip()).encode()

    # ---- What an object is ----

    def describe(self, at: int) -> Record:
        if at not in self._descriptions:
            type_name = to_text(type(self._steps.objects[at]).__name__)
            try:
                self._descriptions[at] = {"type_name": type_name, **self._classify(at)}
            except RefusalError:
                self._steps.check_type(at)
                raise
        return self._descriptions[at]

    def _classify(self, at: int) -> Record:
        steps = self._steps
        value, path = steps.objects[at], steps.paths[at]
        if value is None:
            steps.check_identity(at)
            return {"kind": "none"}
        if isinstance(value, str):
            steps.check_value(at)
            return {"kind": "string", "text": to_text(value)}
        if isinstance(value, tuple | list):
            return self._describe_sequence(at)
        is_constant = at in self._constants or (self._exporting and at not in self._from_arguments)
        if is_constant and (number := describe_number(value, f"'{path}'")):
            steps.check_identity(at)
            return {**number, "constant": True}
        if known := _builtins.describe(value):
            (steps.check_identity if callable(value) else steps.check_value)(at)
            return known
        return steps.read(at) or self._describe_function(at) or self._describe_other(at)

    def _describe_sequence(self, at: int) -> Record:
        length = len(self._steps.objects[at])
        if length > _MOST_ITEMS:
            path = self._steps.paths[at]
            raise RefusalError(
                f"'{path}' has {length} items, and a tuple or a list may have {_MOST_ITEMS}",
                f"make it an array, as with numpy.array({path})",
            )
        self._steps.check_type(at)
        self._steps.add("length", at, index=length)
        return {"kind": "tuple", "length": length}

    def _describe_other(self, at: int) -> Record:
        value = self._steps.objects[at]
        _builtins.check_known(value, self._steps.paths[at])
        may_be_false = hasattr(type(value), "__bool__") or hasattr(type(value), "__len__")
        description: Record = {"kind": "other", "length": -1 if may_be_false else 0}
        is_unique = isinstance(value, ModuleType | type) or is_instance(value, "enum", "Enum")
        if is_unique or type(value) is object:
            self._steps.check_identity(at)
            return {**description, "identity": value}
        self._steps.check_type(at)
        return description

    def _describe_function(self, at: int) -> Record | None:
        steps = self._steps
        value = steps.objects[at]
        if _builtins.synthesise(value):
            steps.check_identity(at)
            return {"kind": "function", "identity": value}
        bound = isinstance(value, MethodType | Kernel) and hasattr(value, "__self__")
        inner = at
        if bound:
            steps.check_type(at)
            inner = steps.attribute(at, "_function" if isinstance(value, Kernel) else "__func__")
        function = unwrap(steps.objects[inner])
        if not isinstance(function, FunctionType):
            return None
        _builtins.check_known(function, steps.paths[at])
        while steps.objects[inner] is not function:
            steps.check_type(inner)
            inner = steps.attribute(inner, "__wrapped__")
        self._functions[at] = inner
        self._check_function(inner)
        return {"kind": "function", "identity": function, "bound": bound}

    def _check_function(self, at: int) -> None:
        """Checks the code and not the function, so that a closure made afresh needs no compile.

        The engine takes one function met twice for the same both times, which must stay so.
        """
        steps = self._steps
        function = steps.objects[at]
        if at != self._root:
            steps.check_type(at)
        steps.check_identity(steps.attribute(at, "__code__"))
        earlier = self._by_code.setdefault(id(function.__code__), [])
        for other in earlier:
            is_twin = steps.objects[other] is function
            steps.add("twin" if is_twin else "distinct", at, index=other)
            if is_twin:
                return
        earlier.append(at)

    def walk(self, at: int) -> Record:
        self.describe(at)
        objects = self._steps.objects
        return _builtins.synthesise(objects[at]) or _statements.walk(
            objects[self._functions[at]], self._texts, self._listing
        )

    # ---- What an object holds ----

    def member(self, at: int, kind: str, name: str, index: int) -> int:
        if kind == "outer":
            return self._find_outer(self._functions[at], name, index == EXPLICIT_GLOBAL)
        if kind == "default":
            return self._find_default(at, name)
        holder, path = self._steps.objects[at], self._steps.paths[at]
        key = {"index": index, "self": "__self__"}.get(kind, name)
        action = "item" if kind in ("name", "index") else "attribute"
        path += f"[{key!r}]" if action == "item" else f".{key}"
        try:
            found = self._steps.follow(action, at, key, path)
        except (AttributeError, LookupError, TypeError) as error:
            raise RefusalError(
                f"'{path}' cannot be read: {type(error).__name__}: {error}",
                "check its spelling, and that it is set before the launch",
            ) from None
        if isinstance(holder, ModuleType) and holder.__name__ in _MODULES_OF_CONSTANTS:
            self._constants.add(found)
        if at in self._from_arguments:
            self._from_arguments.add(found)
        return found

    def _find_outer(self, at: int, name: str, is_global: bool) -> int:
        steps = self._steps
        function = steps.objects[at]
        cells = function.__code__.co_freevars
        try:
            if name in cells and not is_global:
                cell = steps.follow(
                    "item", steps.attribute(at, "__closure__"), cells.index(name), ""
                )
                return steps.follow("attribute", cell, "cell_contents", name)
            module = steps.attribute(at, "__globals__")
            return steps.follow("global", module, name, name, function.__builtins__)
        except (KeyError, ValueError):
            raise RefusalError(
                f"the name '{name}' is not defined",
                "define or import it before the launch, or pass it as an argument",
            ) from None

    def _find_default(self, at: int, name: str) -> int:
        steps = self._steps
        holder = self._functions[at] if at in self._functions else steps.attribute(at, "__new__")
        function = steps.objects[holder]
        code = function.__code__
        from_end = code.co_varnames.index(name) - code.co_argcount
        if from_end < 0:
            return steps.follow("item", steps.attribute(holder, "__defaults__"), from_end, name)
        if name in (function.__kwdefaults__ or ()):
            return steps.follow("item", steps.attribute(holder, "__kwdefaults__"), name, name)
        raise RefusalError(f"'{code.co_name}' needs the argument '{name}'", f"pass {name}=...")
