"""The kernel in Numba."""

import math

from numba import float32 as f32
from numba import prange
from numba_options import helper, kernel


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
