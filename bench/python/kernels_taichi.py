"""The suite in Taichi, on fields, whose shapes it knows as it compiles."""

import taichi as ti

ti.init(arch=ti.cpu, fast_math=True, offline_cache=False)
Field = ti.template()


@ti.kernel
def add(a: Field, b: Field, out: Field):
    for i in out:
        out[i] = a[i] + b[i]


@ti.kernel
def triad(a: Field, b: Field, out: Field, scale: ti.f32):
    for i in out:
        out[i] = a[i] + scale * b[i]


@ti.kernel
def mandelbrot(steps: Field, left: ti.f32, top: ti.f32, pixel: ti.f32, limit: ti.i32):
    for row, column in steps:
        cx, cy = left + column * pixel, top + row * pixel
        x, y, count = 0.0, 0.0, 0
        while count < limit and x * x + y * y <= 4:
            x, y = x * x - y * y + cx, 2 * x * y + cy
            count += 1
        steps[row, column] = count


@ti.func
def normal(d):
    k = 1 / (1 + 0.2316419 * abs(d))
    series = (1.330274429 * k - 1.821255978) * k + 1.781477937
    series = ((series * k - 0.356563782) * k + 0.31938153) * k
    tail = series * ti.exp(-0.5 * d * d) * 0.39894228
    return ti.select(d > 0, 1 - tail, tail)


@ti.kernel
def black_scholes(
    spot: Field,
    strike: Field,
    years: Field,
    calls: Field,
    puts: Field,
    rate: ti.f32,
    volatility: ti.f32,
):
    for i in spot:
        now, time = spot[i], years[i]
        spread = volatility * ti.sqrt(time)
        d = (ti.log(now / strike[i]) + (rate + 0.5 * volatility**2) * time) / spread
        owed = strike[i] * ti.exp(-rate * time)
        first, second = normal(d), normal(d - spread)
        calls[i] = now * first - owed * second
        puts[i] = owed * (1 - second) - now * (1 - first)


@ti.kernel
def nbody(
    x: Field, y: Field, z: Field, mass: Field, ax: Field, ay: Field, az: Field, softening: ti.f32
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


@ti.kernel
def life(cells: Field, out: Field):
    for y in range(1, cells.shape[0] - 1):
        for x in range(1, cells.shape[1] - 1):
            around = cells[y - 1, x - 1] + cells[y - 1, x] + cells[y - 1, x + 1]
            around += cells[y, x - 1] + cells[y, x + 1]
            around += cells[y + 1, x - 1] + cells[y + 1, x] + cells[y + 1, x + 1]
            out[y, x] = ti.u8((around == 3) | ((around == 2) & (cells[y, x] != 0)))


@ti.kernel
def convolution(image: Field, weights: Field, out: Field, width: ti.i32):
    for y, x in out:
        total = 0.0
        for i in range(width):
            row = ti.min(ti.max(y + i - width // 2, 0), image.shape[0] - 1)
            for j in range(width):
                column = ti.min(ti.max(x + j - width // 2, 0), image.shape[1] - 1)
                total += weights[i, j] * image[row, column]
        out[y, x] = total


@ti.kernel
def matmul(a: Field, b: Field, out: Field):
    for i, j in out:
        total = 0.0
        for k in range(a.shape[1]):
            total += a[i, k] * b[k, j]
        out[i, j] = total


@ti.kernel
def csr(starts: Field, columns: Field, values: Field, x: Field, out: Field):
    for row in out:
        total = 0.0
        for at in range(starts[row], starts[row + 1]):
            total += values[at] * x[columns[at]]
        out[row] = total


@ti.kernel
def nearest(points: Field, centres: Field, labels: Field):
    for i in labels:
        best, least = 0, 3e38
        for centre in range(centres.shape[0]):
            distance = 0.0
            for d in range(points.shape[1]):
                distance += (points[i, d] - centres[centre, d]) ** 2
            if distance < least:
                best, least = centre, distance
        labels[i] = best


@ti.func
def draw(state: ti.template()):
    state ^= state << 13
    state ^= state >> 17
    state ^= state << 5
    return ti.f32(state >> 8) * 2.0**-24


@ti.kernel
def monte_carlo(seeds: Field, hits: Field, samples: ti.i32):
    for i in seeds:
        state = seeds[i]
        inside = 0
        for _ in range(samples):
            x = draw(state)
            y = draw(state)
            inside += ti.i32(x * x + y * y < 1)
        hits[i] = inside
