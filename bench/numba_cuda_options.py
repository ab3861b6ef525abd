"""Numba-CUDA, and the decorators of every with_numba_cuda.py.

In those files x is the fastest axis, so that accesses coalesce, and constants are cast, since a
Python number would widen f32 to f64.
"""

import numpy as np

# Numba-CUDA 0.30 needs this name, which NumPy 2.5 dropped.
vars(np).setdefault("row_stack", np.vstack)

from numba import cuda  # noqa: E402
from numba.cuda import libdevice  # noqa: E402

helper = cuda.jit(device=True, fastmath=True)
kernel = cuda.jit(fastmath=True)
rsqrt = libdevice.rsqrtf
