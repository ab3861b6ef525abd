"""The suite in Numba. Constants are cast, since a Python number would widen f32 to f64 there."""

import math

from numba import float32 as f32
from numba import int32, njit, prange, uint8, uint32

helper = njit(fastmath=True, error_model="numpy")
kernel = njit(fastmath=True, error_model="numpy", parallel=True)


@kernel
def add(a, b, out):
    for i in prange(len(out)):
        out[i] = a[i] + b[i]


@kernel
def triad(a, b, out, scale):
    for i in prange(len(out)):
        out[i] = a[i] + scale * b[i]


@kernel
def mandelbrot(steps, left, top, pixel, limit):
    for row in prange(steps.shape[0]):
        for column in range(steps.shape[1]):
            cx, cy = left + f32(column) * pixel, top + f32(row) * pixel
            x = y = f32(0)
            count = 0
            while count < limit and x * x + y * y <= f32(4):
                x, y = x * x - y * y + cx, f32(2) * x * y + cy
                count += 1
            steps[row, column] = count


@helper
def normal(d):
    k = f32(1) / (f32(1) + f32(0.2316419) * abs(d))
    series = (f32(1.330274429) * k - f32(1.821255978)) * k + f32(1.781477937)
    series = ((series * k - f32(0.356563782)) * k + f32(0.31938153)) * k
    tail = series * math.exp(f32(-0.5) * d * d) * f32(0.39894228)
    return f32(1) - tail if d > 0 else tail


@kernel
def black_scholes(spot, strike, years, calls, puts, rate, volatility):
    for i in prange(len(spot)):
        now, time = spot[i], years[i]
        spread = volatility * math.sqrt(time)
        d = (math.log(now / strike[i]) + (rate + f32(0.5) * volatility**2) * time) / spread
        owed = strike[i] * math.exp(-rate * time)
        first, second = normal(d), normal(d - spread)
        calls[i] = now * first - owed * second
        puts[i] = owed * (f32(1) - second) - now * (f32(1) - first)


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


@kernel
def life(cells, out):
    # Indices that are plainly not negative, and no branch, let the inner loop be vectorised.
    for y in prange(cells.shape[0] - 2):
        above, row, below, result = cells[y], cells[y + 1], cells[y + 2], out[y + 1]
        for x in range(cells.shape[1] - 2):
            around = above[x] + above[x + 1] + above[x + 2] + row[x] + row[x + 2]
            around = uint8(around + below[x] + below[x + 1] + below[x + 2])
            result[x + 1] = (around == 3) | ((around == 2) & (row[x + 1] != 0))


@kernel
def convolution(image, weights, out, width):
    rows, columns = image.shape
    for y in prange(rows):
        for x in range(columns):
            total = f32(0)
            for i in range(width):
                row = min(max(y + i - width // 2, 0), rows - 1)
                for j in range(width):
                    column = min(max(x + j - width // 2, 0), columns - 1)
                    total += weights[i, j] * image[row, column]
            out[y, x] = total


@kernel
def matmul(a, b, out):
    for i in prange(out.shape[0]):
        for j in range(out.shape[1]):
            total = f32(0)
            for k in range(a.shape[1]):
                total += a[i, k] * b[k, j]
            out[i, j] = total


@kernel
def csr(starts, columns, values, x, out):
    for row in prange(len(out)):
        total = f32(0)
        for at in range(starts[row], starts[row + 1]):
            total += values[at] * x[columns[at]]
        out[row] = total


@kernel
def nearest(points, centres, labels):
    for i in prange(len(points)):
        best, least = 0, f32(3e38)
        for centre in range(len(centres)):
            distance = f32(0)
            for d in range(points.shape[1]):
                apart = points[i, d] - centres[centre, d]
                distance += apart * apart
            if distance < least:
                best, least = centre, distance
        labels[i] = best


@helper
def draw(state):
    state = uint32(state ^ state << uint32(13))
    state = uint32(state ^ state >> uint32(17))
    state = uint32(state ^ state << uint32(5))
    return state, f32(int32(state >> uint32(8))) * f32(2.0**-24)


@kernel
def monte_carlo(seeds, hits, samples):
    for i in prange(len(seeds)):
        state = seeds[i]
        inside = 0
        for _ in range(samples):
            state, x = draw(state)
            state, y = draw(state)
            inside += x * x + y * y < f32(1)
        hits[i] = inside
