"""The kernel in Numba."""

import math

from numba import float32 as f32
from numba import prange
from numba_options import kernel


@kernel
def nbody(x, y, z, mass, ax, ay, az, softening):
    for i in prange(len(mass)):
        sum_x = sum_y = sum_z = f32(0)
        for j in range(len(mass)):
            dx, dy, dz = x[j] - x[i], y[j] - y[i], z[j] - z[i]
            inverse = f32(1) / math.sqrt(dx * dx + dy * dy + dz * dz + softening)
            pull = mass[j] * inverse * inverse * inverse
            sum_x += dx * pull
            sum_y += dy * pull
            sum_z += dz * pull
        ax[i], ay[i], az[i] = sum_x, sum_y, sum_z
