"""Compares a function `item(i, ...)` as the oracle runs it with the same function as a kernel."""

import numpy as np
import oracle

import kernelcast as kc

LAUNCHER = """
import math
import numpy as np
import kernelcast as kc

@kc.kernel
def launcher(items, {parameters}):
    item(items[kc.global_id(0)], {parameters})
"""

ERRORS = (IndexError, ZeroDivisionError, AssertionError, OverflowError, ValueError)


def edge_values(dtype):
    """The values of a type at which arithmetic tends to go wrong."""
    dtype = np.dtype(dtype)
    if dtype.kind == "b":
        return np.array([False, True])
    if dtype.kind == "c":
        return np.array([0, 1, -1j, 0.1 + 0.7j, -3 + 4j, 2.5 - 1e-3j], dtype)
    if dtype.kind == "f":
        return np.array([0.0, -0.0, 0.1, 1, -2.5, 3.5, 300.7, 1e30, -np.inf, np.nan], dtype)
    limits = np.iinfo(dtype)
    values = {limits.min, -5, -1, 0, 1, 3, limits.bits, 100, limits.max}
    return np.array(sorted(value for value in values if value >= limits.min), dtype)


def differences(actual, expected, tolerance):
    """Which elements differ. With no tolerance, the sign of a zero counts; a NaN's never does."""
    with np.errstate(all="ignore"):
        same = (actual == expected) | ((actual != actual) & (expected != expected))
        if actual.dtype.kind == "f":
            same &= (np.signbit(actual) == np.signbit(expected)) | np.isnan(actual)
        if actual.dtype.kind in "fc":
            near = abs(actual - expected) < tolerance * np.maximum(abs(expected), 1e-30)
            same |= near & np.isfinite(expected)
    return ~same


def run_oracle(source, count, arguments):
    """Gives the arguments as Python leaves them, the items that ended, and the others' errors."""
    item = oracle.define(source)["item"]
    copies = {n: v.copy() if isinstance(v, np.ndarray) else v for n, v in arguments.items()}
    modelled = {n: oracle.Array(v) if isinstance(v, np.ndarray) else v for n, v in copies.items()}
    ended, errors = [], {}
    with np.errstate(all="ignore"):
        for i in range(count):
            try:
                item(i, **modelled)
                ended.append(i)
            except oracle.Unspecified:
                pass
            except ERRORS as error:
                errors[i] = type(error)
    return copies, ended, errors


def compare(run, define, source, count, arguments, outputs, describe, tolerance=0.0):
    """Item i may write only row i of each output. `tolerance` is relative, and may be per item.

    Gives the number of items whose results were compared.
    """
    expected, ended, errors = run_oracle(source, count, arguments)
    launcher = define(LAUNCHER.format(parameters=", ".join(arguments)) + source).launcher

    def launch(items):
        run(launcher, len(items), np.array(items, np.int64), *arguments.values())

    faults = []
    try:
        launch(ended)
    except kc.CompileError:
        raise
    except kc.Error as error:
        faults.append(f"{describe(ended[error.item[0]])}: Python raises nothing, kernel {error}")
    for name in [] if faults else outputs:
        wrong = differences(arguments[name], expected[name], tolerance).reshape(count, -1)
        faults += [
            f"{describe(i)}: {name} is {arguments[name][i]}, in Python {expected[name][i]}"
            for i in np.intersect1d(np.flatnonzero(wrong.any(axis=1)), ended)
        ]
    for i, kind in list(errors.items())[:: len(errors) // 40 + 1]:
        try:
            launch([i])
            faults.append(f"{describe(i)}: Python raises {kind.__name__}, the kernel nothing")
        except kc.Error as error:
            if not isinstance(error, kind):
                faults.append(f"{describe(i)}: Python raises {kind.__name__}, kernel {error!r}")
    assert not faults, f"{len(faults)} faults\n" + "\n".join(faults[:: len(faults) // 30 + 1])
    return len(ended)
