"""Prints the seconds that a new process takes to import the module named and add two arrays.

Only NumPy is loaded beforehand, so that each side pays for all else that it imports.
"""

import sys
import time

import numpy as np

a, b, out = np.arange(3 * 256, dtype=np.float32).reshape(3, 256)
start = time.perf_counter()
__import__(sys.argv[1]).run(a, b, out)
seconds = time.perf_counter() - start
if not np.array_equal(out, a + b):
    sys.exit(f"{sys.argv[1]} gave a wrong sum")
print(seconds)
