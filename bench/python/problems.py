"""The benchmarks' inputs, and the values that each element of a result may have.

The sizes are those of bench/kernels. The references use NumPy alone.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.generic]
Random = np.random.Generator
f32 = np.float32

UNWRITTEN = 0xA5  # every byte of an output before a run


@dataclass
class Output:
    """An array that the kernel writes, each element with a value from `low` to `high`."""

    low: Array
    high: Array


@dataclass
class Problem:
    """A range, and the kernel's arguments in order."""

    size: tuple[int, ...]
    arguments: list[Array | Output | np.float32 | int]
    offset: tuple[int, ...] | None = None


def uniform(random: Random, shape: int | tuple[int, ...], low: float = 0, high: float = 1) -> Array:
    return low + (high - low) * random.random(shape, dtype=f32)


def within(value: Array, error: Array | float) -> Output:
    return Output((value - error).astype(f32), (value + error).astype(f32))


def exactly(value: Array) -> Output:
    return Output(value, value)


def add(random: Random) -> Problem:
    a, b = uniform(random, (2, 256))
    return Problem(a.shape, [a, b, exactly(a + b)])


def triad(random: Random) -> Problem:
    a, b = uniform(random, (2, 1 << 25))
    return Problem(a.shape, [a, b, within(a + 3 * b, 1e-6), f32(3)])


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


def mandelbrot(random: Random) -> Problem:
    side, limit = 1024, 256
    left, top, pixel = f32(-2), f32(-1.5), f32(3 / side)
    row, column = np.indices((side, side), float)
    steps = escape_steps(left + column * pixel + 1j * (top + row * pixel), limit)
    return Problem((side, side), [steps, left, top, pixel, limit])


def black_scholes(random: Random) -> Problem:
    def normal(d: Array) -> Array:
        return np.vectorize(math.erfc)(-d / math.sqrt(2)) / 2

    options, rate, volatility = 1 << 21, f32(0.02), f32(0.3)
    inputs = [uniform(random, options, *ends) for ends in [(5, 30), (1, 100), (0.25, 10)]]
    spot, strike, years = np.array(inputs, float)
    owed, spread = strike * np.exp(-rate * years), volatility * np.sqrt(years)
    d = np.log(spot / owed) / spread + spread / 2
    calls, error = spot * normal(d) - owed * normal(d - spread), 4e-6 * (spot + owed)
    outputs = within(calls, error), within(calls + owed - spot, error)
    return Problem((options,), [*inputs, *outputs, rate, volatility])


def nbody(random: Random) -> Problem:
    bodies, softening = 8192, f32(0.01)
    position, mass = uniform(random, (3, bodies), -1, 1), uniform(random, bodies, 0.5, 1.5)
    precise = position.astype(float)
    total, magnitude = np.empty((2, 3, bodies))
    for i in range(bodies):
        apart = precise - precise[:, i, None]
        square = (apart**2).sum(axis=0) + softening
        pulls = apart * (mass / (square * np.sqrt(square)))
        total[:, i], magnitude[:, i] = pulls.sum(axis=1), abs(pulls).sum(axis=1)
    return Problem((bodies,), [*position, mass, *map(within, total, 2e-5 * magnitude), softening])


def life(random: Random) -> Problem:
    side = 2048
    board = (random.integers(3, size=(side, side)) == 0).astype(np.uint8)
    cells = np.pad(board, 1)
    block = sum(cells[y : y + side, x : x + side] for y, x in np.ndindex(3, 3))
    lives = ((block == 3) | (block == 4) & (board == 1)).astype(np.uint8)
    framed = np.pad(lives, 1, constant_values=UNWRITTEN)
    return Problem((side, side), [cells, exactly(framed)], offset=(1, 1))


def convolution(random: Random) -> Problem:
    side, width = 1024, 7
    image, weights = uniform(random, (side, side)), uniform(random, (width, width))
    padded = np.pad(image.astype(float), width // 2, mode="edge")
    total = sum(w * padded[y : y + side, x : x + side] for (y, x), w in np.ndenumerate(weights))
    return Problem((side, side), [image, weights, within(total, 4e-6 * total), width])


def matmul(random: Random) -> Problem:
    a, b = uniform(random, (2, 512, 512))
    product = a.astype(float) @ b
    return Problem(product.shape, [a, b, within(product, 1e-5 * product)])


def csr(random: Random) -> Problem:
    rows = 1 << 18
    starts = np.cumsum(np.append(0, random.integers(1, 32, rows)), dtype=np.int32)
    columns = random.integers(rows, size=starts[-1], dtype=np.int32)
    values, x = uniform(random, columns.shape), uniform(random, rows)
    total = np.add.reduceat(values.astype(float) * x[columns], starts[:-1])
    return Problem((rows,), [starts, columns, values, x, within(total, 2e-6 * total)])


def nearest(random: Random) -> Problem:
    # Distances between small whole numbers are exact in any order, so there is one right answer.
    points, centres = (random.integers(1024, size=(n, 8)).astype(f32) for n in (1 << 18, 32))
    labels = np.argmin([((points - centre) ** 2).sum(axis=1) for centre in centres], axis=0)
    return Problem(labels.shape, [points, centres, exactly(labels.astype(np.int32))])


def monte_carlo(random: Random) -> Problem:
    def draw(state: Array) -> Array:
        state ^= state << 13
        state ^= state >> 17
        state ^= state << 5
        return (state >> 8) * 2.0**-24

    streams, samples = 1 << 16, 256
    seeds = random.integers(1, 1 << 32, streams, dtype=np.uint32)
    state, hits = seeds.copy(), Output(*np.zeros((2, streams), np.int32))
    for _ in range(samples):
        # A point within rounding of the circle may count either way.
        square = draw(state) ** 2 + draw(state) ** 2
        hits.low += square < 1 - 2.0**-22
        hits.high += square < 1 + 2.0**-22
    return Problem((streams,), [seeds, hits, samples])


@dataclass
class Benchmark:
    title: str
    bound_by: str  # "compute", "memory" or "launch"
    pose: Callable[[Random], Problem]


BENCHMARKS = {
    benchmark.pose.__name__: benchmark
    for benchmark in [
        Benchmark("Triad, 2^25", "memory", triad),
        Benchmark("Mandelbrot, 1024^2, 256 steps", "compute", mandelbrot),
        Benchmark("Black-Scholes, 2^21", "compute", black_scholes),
        Benchmark("N-body, 8192", "compute", nbody),
        Benchmark("Life, u8, 2048^2", "compute", life),
        Benchmark("Convolution, 1024^2, width 7", "compute", convolution),
        Benchmark("Matrix product, 512^3", "compute", matmul),
        Benchmark("CSR product, 2^18 rows of 1 to 31", "memory", csr),
        Benchmark("Nearest of 32 centres, 2^18 points of 8", "compute", nearest),
        Benchmark("Monte Carlo, xorshift32, 2^16 x 256", "compute", monte_carlo),
        Benchmark("Add, 256", "launch", add),
    ]
}
