"""The kernel in Taichi."""

import taichi as ti


@ti.kernel
def nbody(
    x: ti.template(),
    y: ti.template(),
    z: ti.template(),
    mass: ti.template(),
    ax: ti.template(),
    ay: ti.template(),
    az: ti.template(),
    softening: ti.f32,
):
    for i in mass:
        sum_x, sum_y, sum_z = 0.0, 0.0, 0.0
        for j in range(mass.shape[0]):
            dx, dy, dz = x[j] - x[i], y[j] - y[i], z[j] - z[i]
            pull = mass[j] * ti.rsqrt(dx * dx + dy * dy + dz * dz + softening) ** 3
            sum_x += dx * pull
            sum_y += dy * pull
            sum_z += dz * pull
        ax[i], ay[i], az[i] = sum_x, sum_y, sum_z
