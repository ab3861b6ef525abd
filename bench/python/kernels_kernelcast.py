"""The suite in plain Python. Each side that runs these applies kc.kernel with its own options."""

import math

import numpy as np

import kernelcast as kc


def add(a, b, out):
    i = kc.global_id(0)
    out[i] = a[i] + b[i]


def triad(a, b, out, scale):
    i = kc.global_id(0)
    out[i] = a[i] + scale * b[i]


def mandelbrot(steps, left, top, pixel, limit):
    row, column = kc.global_id(0), kc.global_id(1)
    cx, cy = left + column * pixel, top + row * pixel
    x = y = 0.0
    count = 0
    while count < limit and x * x + y * y <= 4:
        x, y = x * x - y * y + cx, 2 * x * y + cy
        count += 1
    steps[row, column] = count


def normal(d):
    k = 1 / (1 + 0.2316419 * abs(d))
    series = (1.330274429 * k - 1.821255978) * k + 1.781477937
    series = ((series * k - 0.356563782) * k + 0.31938153) * k
    tail = series * math.exp(-0.5 * d * d) * 0.39894228
    return 1 - tail if d > 0 else tail


def black_scholes(spot, strike, years, calls, puts, rate, volatility):
    i = kc.global_id(0)
    now, time = spot[i], years[i]
    spread = volatility * math.sqrt(time)
    d = (math.log(now / strike[i]) + (rate + 0.5 * volatility**2) * time) / spread
    owed = strike[i] * math.exp(-rate * time)
    first, second = normal(d), normal(d - spread)
    calls[i] = now * first - owed * second
    puts[i] = owed * (1 - second) - now * (1 - first)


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


def life(cells, out):
    y, x = kc.global_id(0), kc.global_id(1)
    around = cells[y - 1, x - 1] + cells[y - 1, x] + cells[y - 1, x + 1]
    around += cells[y, x - 1] + cells[y, x + 1]
    around += cells[y + 1, x - 1] + cells[y + 1, x] + cells[y + 1, x + 1]
    out[y, x] = around == 3 or (around == 2 and cells[y, x] != 0)


def convolution(image, weights, out, width):
    y, x = kc.global_id(0), kc.global_id(1)
    rows, columns = image.shape
    total = 0.0
    for i in range(width):
        row = min(max(y + i - width // 2, 0), rows - 1)
        for j in range(width):
            column = min(max(x + j - width // 2, 0), columns - 1)
            total += weights[i, j] * image[row, column]
    out[y, x] = total


def matmul(a, b, out):
    i, j = kc.global_id(0), kc.global_id(1)
    total = 0.0
    for k in range(a.shape[1]):
        total += a[i, k] * b[k, j]
    out[i, j] = total


def csr(starts, columns, values, x, out):
    row = kc.global_id(0)
    total = 0.0
    for at in range(starts[row], starts[row + 1]):
        total += values[at] * x[columns[at]]
    out[row] = total


def nearest(points, centres, labels):
    i = kc.global_id(0)
    best, least = 0, 3e38
    for centre in range(len(centres)):
        distance = 0.0
        for d in range(points.shape[1]):
            distance += (points[i, d] - centres[centre, d]) ** 2
        if distance < least:
            best, least = centre, distance
    labels[i] = best


def draw(state):
    state ^= state << 13
    state ^= state >> 17
    state ^= state << 5
    return state, np.float32(state >> 8) * 2.0**-24


def monte_carlo(seeds, hits, samples):
    i = kc.global_id(0)
    state = seeds[i]
    inside = 0
    for _ in range(samples):
        state, x = draw(state)
        state, y = draw(state)
        if x * x + y * y < 1:
            inside += 1
    hits[i] = inside
