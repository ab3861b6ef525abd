"""Wind past a cylinder, with streaks of smoke: a 2-D incompressible flow on a staggered grid.

Each step carries the velocity along itself, and then relaxes the pressure until no cell gains or
loses fluid. u[y, x] is the speed through the left face of a cell, and v[y, x] through its top.

    python fluid.py [fluid.png]
"""

import sys

import numpy as np
from numpy.typing import NDArray
from PIL import Image

import kernelcast as kc

Field = NDArray[np.float32]

DT = 1.0  # The wind crosses one cell in a step.
TOLERANCE = 2e-3  # The most that a cell may gain or lose in a step.
OVERRELAXATION = 1.9
MAX_SWEEPS = 20_000


def sample(field: Field, x: float, y: float) -> float:
    """Interpolates between the four nearest values."""
    height, width = field.shape
    x, y = min(max(x, 0.0), width - 1.0), min(max(y, 0.0), height - 1.0)
    i, j = min(int(x), width - 2), min(int(y), height - 2)
    s, t = x - i, y - j
    above = (1 - s) * field[j, i] + s * field[j, i + 1]
    below = (1 - s) * field[j + 1, i] + s * field[j + 1, i + 1]
    return (1 - t) * above + t * below


@kc.kernel
def advect(u: Field, v: Field, old: Field, new: Field, origin: tuple[float, float]) -> None:
    """Fetches each value from where its fluid was a step ago. old[0, 0] lies at `origin`."""
    i, j = kc.global_id(0), kc.global_id(1)
    x, y = i + origin[0], j + origin[1]
    middle_x = x - DT / 2 * sample(u, x, y - 0.5)
    middle_y = y - DT / 2 * sample(v, x - 0.5, y)
    dx, dy = sample(u, middle_x, middle_y - 0.5), sample(v, middle_x - 0.5, middle_y)
    new[j, i] = sample(old, i - DT * dx, j - DT * dy)


def outflow(u: Field, v: Field, x: int, y: int) -> float:
    return u[y, x + 1] - u[y, x] + v[y + 1, x] - v[y, x]


@kc.kernel
def relax(u: Field, v: Field, fluid: Field, pressure: Field) -> None:
    """Balances the red cells of a chessboard on even passes, and the black ones on odd passes."""
    y = kc.global_id(1)
    x = 2 * kc.global_id(0) + 1 + (y + kc.pass_id()) % 2
    if not fluid[y, x]:
        return
    left, right, up, down = fluid[y, x - 1], fluid[y, x + 1], fluid[y - 1, x], fluid[y + 1, x]
    push = -OVERRELAXATION * outflow(u, v, x, y) / (left + right + up + down)
    # No two cells of one colour share a face, so these need not be atomic, as `+=` would be.
    u[y, x], u[y, x + 1] = u[y, x] - left * push, u[y, x + 1] + right * push
    v[y, x], v[y + 1, x] = v[y, x] - up * push, v[y + 1, x] + down * push
    pressure[y, x] += push


@kc.kernel
def constrain(u: Field, v: Field, fluid: Field, pressure: Field) -> None:
    """Sets the faces of solid cells, and applies the last step's pressure as a first guess."""
    x, y = kc.global_id(0), kc.global_id(1)
    if fluid[y, x] and fluid[y, x - 1]:
        u[y, x] += pressure[y, x - 1] - pressure[y, x]
    else:
        u[y, x] = fluid[y, x] if x == 1 else 0
    if fluid[y, x] and fluid[y - 1, x]:
        v[y, x] += pressure[y - 1, x] - pressure[y, x]
    else:
        v[y, x] = 0


@kc.kernel
def measure(u: Field, v: Field, fluid: Field, worst: Field) -> None:
    x, y = kc.global_id(0), kc.global_id(1)
    kc.atomic_max(worst, 0, fluid[y, x] * abs(outflow(u, v, x, y)))


class Tunnel:
    """Walls above and below, wind from the left, and open air on the right. The width is even."""

    def __init__(self, width: int, height: int) -> None:
        self.width, self.height = width, height
        y, x = np.indices((height, width))
        # A little off the axis, so that the wake starts to swing.
        cylinder = np.hypot(x - 0.45 * height, y - 0.48 * height) < 0.09 * height
        self.fluid = (~cylinder & (x > 0) & (y > 0) & (y < height - 1)).astype(np.float32)
        self.u = self.fluid.copy()
        self.v, self.pressure, self.smoke = np.zeros((3, height, width), np.float32)
        self.streaks = np.cos(np.linspace(0, 14 * np.pi, height)) < 0

    def carry(self, field: Field, origin: tuple[float, float]) -> Field:
        carried = np.empty_like(field)
        advect.execute((self.width, self.height), self.u, self.v, field, carried, origin)
        return carried

    def project(self) -> int:
        """Makes the flow incompressible, and gives the number of sweeps that took."""
        width, height, state = self.width, self.height, (self.u, self.v, self.fluid)
        constrain.execute(kc.Range((width - 1, height - 1), offset=(1, 1)), *state, self.pressure)
        one_colour = kc.Range((width // 2 - 1, height - 2), offset=(0, 1))
        interior = kc.Range((width - 2, height - 2), offset=(1, 1))
        for sweeps in range(5, MAX_SWEEPS, 5):
            relax.execute(one_colour, *state, self.pressure, passes=10)
            worst = np.zeros(1, np.float32)
            measure.execute(interior, *state, worst)
            if worst[0] < TOLERANCE:
                return sweeps
        raise ArithmeticError("the pressure did not converge")

    def step(self) -> int:
        self.smoke[:, :2] = self.streaks[:, None]
        self.smoke = self.carry(self.smoke, (0.5, 0.5))
        self.u, self.v = self.carry(self.u, (0.0, 0.5)), self.carry(self.v, (0.5, 0.0))
        return self.project()

    def picture(self) -> Image.Image:
        """Smoke, tinted red where it turns one way and blue where it turns the other."""
        spin = np.tanh(12 * (np.gradient(self.v, axis=1) - np.gradient(self.u, axis=0)))
        tint = 1 - np.stack([np.maximum(-spin, 0), 0.65 * abs(spin), np.maximum(spin, 0)], axis=-1)
        light = self.fluid * (0.45 + 0.55 * self.smoke)
        return Image.fromarray((255 * tint * light[..., None]).astype(np.uint8))


def main(path: str = "fluid.png", height: int = 120, steps: int = 1000) -> Tunnel:
    tunnel = Tunnel(4 * height, height)
    sweeps = sum(tunnel.step() for _ in range(steps))
    tunnel.picture().save(path)
    print(f"{steps} steps took {sweeps} sweeps; wrote {path}")
    return tunnel


if __name__ == "__main__":
    main(*sys.argv[1:2])
