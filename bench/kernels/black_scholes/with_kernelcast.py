"""The kernel in plain Python."""

import math

import kernelcast as kc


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
