"""Two galaxies pass each other and throw out tails. Stars and cores live in record arrays.

The stars have no mass: each feels only the two cores. They move to the unit once and stay there,
and only the picture comes back.

    python particles.py [particles.png]
"""

import math
import sys

import numpy as np
from numpy.typing import NDArray
from PIL import Image

import kernelcast as kc

BODY = np.dtype([("position", "f4", 2), ("velocity", "f4", 2), ("mass", "f4"), ("home", "i4")])
Bodies = kc.Array

DT = 0.01
SOFTENING = 0.1
COLOURS = ((1.0, 0.6, 0.25), (0.3, 0.55, 1.0))


@kc.kernel(fastmath=True)
def kick(bodies: Bodies, cores: Bodies) -> None:
    body = bodies[kc.global_id(0)]
    for core in cores:
        dx, dy = core.position[0] - body.position[0], core.position[1] - body.position[1]
        squared = dx * dx + dy * dy + SOFTENING**2
        pull = DT * core.mass / (squared * math.sqrt(squared))
        body.velocity[0] += pull * dx
        body.velocity[1] += pull * dy


@kc.kernel
def drift(bodies: Bodies) -> None:
    body = bodies[kc.global_id(0)]
    for axis in range(2):
        body.position[axis] += DT * body.velocity[axis]


@kc.kernel
def expose(stars: Bodies, film: kc.Array, scale: float) -> None:
    """Many stars fall on one pixel, and `+=` loses none of them."""
    star = stars[kc.global_id(0)]
    height, width, _ = film.shape
    x = math.floor(width / 2 + scale * star.position[0])
    y = math.floor(height / 2 - scale * star.position[1])
    if 0 <= x < width and 0 <= y < height:
        for channel, light in enumerate(COLOURS[star.home]):
            film[y, x, channel] += light


def galaxies(count: int) -> NDArray[np.void]:
    """Two cores, and after them `count` stars in circular orbits around one or the other."""
    bodies = np.zeros(2 + count, BODY)
    bodies[:2] = [((-2.4, -1.6), (0.42, 0.0), 1.0, 0), ((2.4, 1.6), (-0.42, 0.0), 1.0, 1)]
    stars, random = bodies[2:], np.random.default_rng(0)
    stars["home"] = np.arange(count) % 2
    radius, angle = random.gamma(3, 0.2, count) + 0.02, random.uniform(0, 2 * np.pi, count)
    speed = radius / (radius**2 + SOFTENING**2) ** 0.75
    cos, sin, homes = np.cos(angle), np.sin(angle), bodies[stars["home"]]
    stars["position"] = homes["position"] + (radius * [cos, sin]).T
    stars["velocity"] = homes["velocity"] + (speed * [-sin, cos]).T
    return bodies


def main(path: str = "particles.png", count: int = 200_000, steps: int = 1000) -> Bodies:
    context = kc.Context(dtype=np.float32)  # on the default unit, which KERNELCAST_UNIT sets
    bodies, film = kc.adapt(context, galaxies(count)), context.zeros(800, 800, 3)
    cores, stars = bodies[:2], bodies[2:]
    for _ in range(steps):
        kick.execute(len(bodies), bodies, cores)
        drift.execute(len(bodies), bodies)

    expose.execute(count, stars, film, 60.0)
    brightness = np.log1p(np.asarray(film) * 1e6 / count) / 5
    Image.fromarray((255 * brightness.clip(0, 1)).astype(np.uint8)).save(path)
    print(f"moved {count} stars through {steps} steps; wrote {path}")
    return bodies


if __name__ == "__main__":
    main(*sys.argv[1:2])
