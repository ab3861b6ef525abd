"""Finds texts that may be the source of a function. None is trusted: _syntax checks them."""

from __future__ import annotations

import io
import linecache
import os
import stat
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from types import FrameType, FunctionType

    # The versions of each file that a kernel has seen, as lines.
    Texts = dict[str, list[list[str]]]


def _split(source: str | bytes) -> list[str]:
    """Lines as the compiler counts them, which str.splitlines does not."""
    if isinstance(source, bytes):
        from importlib.util import decode_source

        try:
            source = decode_source(source)
        except (SyntaxError, UnicodeError):
            return []
    return io.StringIO(source, newline=None).readlines()


def _from_files(function: FunctionType) -> Iterator[list[str]]:
    """Notebooks, doctest and importers of archives all answer through linecache."""
    file = function.__code__.co_filename
    yield linecache.getlines(file, function.__globals__)
    linecache.checkcache(file)
    yield linecache.getlines(file, function.__globals__)


def _from_command(file: str) -> Iterator[list[str]]:
    """The text of `python -c`, or of `python < file`. What came down a pipe is gone."""
    if file == "<string>" and len(sys.orig_argv) > len(sys.argv):
        yield _split(sys.orig_argv[-len(sys.argv)].removeprefix("-c"))
    if file == "<stdin>":
        try:
            status = os.fstat(0)
            data = os.pread(0, status.st_size, 0) if stat.S_ISREG(status.st_mode) else b""
        except OSError:
            return
        yield _split(data)


def _from_callers(function: FunctionType) -> Iterator[list[str]]:
    """The string that was given to `exec`, if a function on the stack still has it."""
    name = function.__code__.co_name
    mark = "lambda" if name == "<lambda>" else f"def {name}"
    seen = set()
    frame: FrameType | None = sys._getframe()
    while frame := frame and frame.f_back:
        if frame.f_globals.get("__package__") == __package__:
            continue
        for value in (*frame.f_locals.values(), *frame.f_code.co_consts, *frame.f_globals.values()):
            if type(value) is str and mark in value and value not in seen:
                seen.add(value)
                yield _split(value)


def remember(function: FunctionType) -> Texts:
    """What there is as a kernel is defined. By its launch, that may have been edited or dropped."""
    file = function.__code__.co_filename
    *_, lines = _from_files(function)
    is_unique = lines and file != "<string>"
    return {file: [lines] if is_unique else list(_from_callers(function))}


def candidates(function: FunctionType, texts: Texts) -> Iterator[tuple[str, list[str]]]:
    """Each with its file, the likeliest and cheapest first. Some may be empty."""
    file = function.__code__.co_filename
    yield from ((file, lines) for lines in texts.get(file, ()))
    yield from ((file, lines) for lines in _from_files(function))
    if not os.path.isfile(file):
        yield from ((file, lines) for lines in _from_command(file))
        # cloudpickle does not keep the name of a function's file.
        yield from ((other, lines) for other in list(texts) for lines in texts[other])
        yield from ((file, lines) for lines in _from_callers(function))
