"""The kernel in plain Python."""

import math

import kernelcast as kc


def nbody(x, y, z, mass, ax, ay, az, softening):
    i = kc.global_id(0)
    sum_x = sum_y = sum_z = 0.0
    for j in range(len(mass)):
        dx, dy, dz = x[j] - x[i], y[j] - y[i], z[j] - z[i]
        inverse = 1 / math.sqrt(dx * dx + dy * dy + dz * dz + softening)
        pull = mass[j] * inverse**3
        sum_x += dx * pull
        sum_y += dy * pull
        sum_z += dz * pull
    ax[i], ay[i], az[i] = sum_x, sum_y, sum_z
