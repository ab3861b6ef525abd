"""The kernel in Numba."""

import numpy as np
from numba import prange
from numba_options import kernel


@kernel
def collatz(steps):
    for i in prange(len(steps)):
        n = np.int64(i) + 1
        count = 0
        while n != 1:
            if n % 2 == 0:
                n //= 2
            else:
                n = 3 * n + 1
            count += 1
        steps[i] = count
