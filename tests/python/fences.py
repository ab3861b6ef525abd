"""Arrays that lie against unmapped memory, so that a stray access ends the process."""

import ctypes
import mmap

import numpy as np

FENCE = 1 << 22
LIBC = ctypes.CDLL(None)


def fenced(values, at_start=False):
    """A dense copy that ends at a fence, or starts at one."""
    values = np.asarray(values)
    size = -(-values.nbytes // mmap.PAGESIZE) * mmap.PAGESIZE
    memory = np.frombuffer(mmap.mmap(-1, size + 2 * FENCE, mmap.MAP_PRIVATE), np.uint8)
    for offset in (0, FENCE + size):
        assert LIBC.mprotect(ctypes.c_void_p(memory.ctypes.data + offset), FENCE, 0) == 0
    start = FENCE + (0 if at_start else size - values.nbytes)
    copy = np.ndarray(values.shape, values.dtype, memory, start)
    copy[...] = values
    return copy
