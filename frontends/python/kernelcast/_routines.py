"""Collects the statements of a routine, as the records that the extension hands to the engine."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    import ast
    from typing import Any

    Record = dict[str, Any]


def to_text(value: str) -> str:
    """A string that C can hold."""
    return value.replace("\0", "\\x00").encode(errors="backslashreplace").decode()


class Routine:
    """Registers past the named ones are temporaries, which are taken and freed as on a stack."""

    def __init__(self, name: str, file: str, line: int, registers: list[str]) -> None:
        self.name, self.file, self.line, self.registers = name, file, line, registers
        self.statements: list[Record] = []
        self.top = len(registers)
        self._labels = 0

    def temporaries(self, count: int = 1) -> int:
        self.top += count
        return self.top - count

    def new_label(self) -> int:
        self._labels += 1
        return self._labels - 1

    def do(self, action: str, node: ast.expr | ast.stmt | None, **fields: Any) -> None:
        span = (self.line, 0, 0)
        if node is not None:
            end = (node.end_col_offset or 0) + 1 if node.end_lineno == node.lineno else 0
            span = (node.lineno, node.col_offset + 1, end)
        self.statements.append({"action": action, "span": span, **fields})

    def compute(self, action: str, node: ast.expr | ast.stmt | None, **fields: Any) -> int:
        target = self.temporaries()
        self.do(action, node, target=target, **fields)
        return target

    def refuse(self, node: ast.expr | ast.stmt, problem: str, advice: str) -> int:
        """An error if it is reached. The register that it gives is therefore never read."""
        return self.compute("REFUSE", node, text=to_text(f"{problem}\n{advice}"))

    def finish(self, parameters: int, defaults: int = 0, variadic: bool = False) -> Record:
        return {
            "name": self.name,
            "file": os.fsencode(self.file),
            "line": self.line,
            "parameter_count": parameters,
            "default_count": defaults,
            "variadic": variadic,
            "registers": self.registers,
            "statements": self.statements,
        }
