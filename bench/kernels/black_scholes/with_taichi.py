"""The kernel in Taichi."""

import taichi as ti


@ti.func
def normal(d):
    k = 1 / (1 + 0.2316419 * abs(d))
    series = (1.330274429 * k - 1.821255978) * k + 1.781477937
    series = ((series * k - 0.356563782) * k + 0.31938153) * k
    tail = series * ti.exp(-0.5 * d * d) * 0.39894228
    return ti.select(d > 0, 1 - tail, tail)


@ti.kernel
def black_scholes(
    spot: ti.template(),
    strike: ti.template(),
    years: ti.template(),
    calls: ti.template(),
    puts: ti.template(),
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
