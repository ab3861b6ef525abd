"""Keeps a fork from catching another thread in one of the package's imports.

NumPy and most of the package are imported on first use. Python's child would wait for ever for the
lock of a module that a thread was importing, so a process with other threads imports them all now.
"""

import os
import sys


def _finish_imports() -> None:
    if len(sys._current_frames()) == 1:
        return
    import importlib
    import pkgutil

    from ._elements import find_numpy

    find_numpy()
    for module in pkgutil.iter_modules([os.path.dirname(__file__)], "kernelcast."):
        importlib.import_module(module.name)


def watch() -> None:
    os.register_at_fork(before=_finish_imports)
