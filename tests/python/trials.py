"""Compares a launch in native code, on fenced arrays, with the same in the interpreter."""

import numpy as np
from differential import differences
from fences import fenced

import kernelcast as kc


def seeds(config, count):
    first = config.getoption("seed")
    return range(first, first + (config.getoption("programs") or count))


def attempt(kernel, unit, size, arguments):
    """Gives the trap, if there is one."""
    try:
        assert kernel.execute(size, **arguments, unit=unit).unit == unit
    except (IndexError, ValueError, OverflowError, ZeroDivisionError) as error:
        assert not isinstance(error, kc.ArgumentError)
        return error
    return None


def copied(arguments, copy=np.copy):
    return {n: copy(v) if isinstance(v, np.ndarray) else v for n, v in arguments.items()}


def facts(trap):
    return trap and (type(trap), trap.line, trap.column, trap.item, trap.index, trap.extent)


def compare(rng, kernel, size, arguments, outputs, signed_zeros=True):
    """Gives whether it trapped. The item that native code blames must trap alike by itself."""
    expected, actual = copied(arguments), copied(arguments, lambda v: fenced(v, rng.random() < 0.4))
    trap = attempt(kernel, "jit", size, actual)
    if trap:
        size = kc.Range((1,) * 3, offset=trap.item)
    assert facts(trap) == facts(attempt(kernel, "vm", size, expected))
    for name in [] if trap else outputs:
        pair = [v[name] if signed_zeros else v[name] + 0 for v in (actual, expected)]
        assert not np.argwhere(differences(*pair, 0)).tolist(), name
    return bool(trap)
