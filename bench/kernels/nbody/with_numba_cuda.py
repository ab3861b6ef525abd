"""The kernel in Numba-CUDA."""

from numba import float32 as f32
from numba_cuda_options import cuda, kernel, rsqrt


@kernel
def nbody(x, y, z, mass, ax, ay, az, softening):
    i = cuda.grid(1)
    if i >= len(mass):
        return
    own_x, own_y, own_z = x[i], y[i], z[i]
    sum_x = sum_y = sum_z = f32(0)
    for j in range(len(mass)):
        dx, dy, dz = x[j] - own_x, y[j] - own_y, z[j] - own_z
        inverse = rsqrt(dx * dx + dy * dy + dz * dz + softening)
        pull = mass[j] * inverse * inverse * inverse
        sum_x += dx * pull
        sum_y += dy * pull
        sum_z += dz * pull
    ax[i], ay[i], az[i] = sum_x, sum_y, sum_z
