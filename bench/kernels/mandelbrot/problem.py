"""For each pixel, the steps that z = z^2 + c takes to pass |z| = 2."""

import numpy as np
from posing import Array, Kind, Output, Problem, Random, benchmark, cached, f32, resized


def escape_steps(c: Array, limit: int) -> Output:
    """The first step at which an orbit in f32 may have escaped, and the first at which it must.

    It follows the orbit in f64, with a bound on how far rounding can have taken the other.
    """
    epsilon = float(np.finfo(f32).eps)
    earliest, latest = np.full((2, *c.shape), limit, np.int32)
    pixels, c = np.arange(c.size), c.ravel()
    z, error = np.zeros_like(c), np.zeros(c.size)
    for step in range(limit):
        radius, margin = abs(z), error + 4 * epsilon
        lost = error >= 2
        escaped = ~lost & (radius - margin > 2)
        np.minimum.at(earliest.ravel(), pixels[radius + margin > 2], step)
        latest.ravel()[pixels[escaped]] = step
        error = (2 * radius + error) * error + 2 * epsilon * (radius**2 + 2)
        pixels, c, z, error = (x[~(lost | escaped)] for x in (pixels, c, z * z + c, error))
    return Output(earliest, latest)


@benchmark("Mandelbrot, 1024^2, 256 steps", Kind.COMPUTE, starting=True, large=resized(side=2560))
@cached
def pose(random: Random, side: int = 1024) -> Problem:
    limit = 256
    left, top, pixel = f32(-2), f32(-1.5), f32(3 / side)
    row, column = np.indices((side, side), float)
    steps = escape_steps(left + column * pixel + 1j * (top + row * pixel), limit)
    return Problem((side, side), [steps, left, top, pixel, limit])
