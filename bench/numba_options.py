"""The decorators of every with_numba.py.

Those files cast their constants, since a Python number would widen f32 to f64 in Numba.
"""

from numba import njit

helper = njit(fastmath=True, error_model="numpy")
kernel = njit(fastmath=True, error_model="numpy", parallel=True, cache=True)
