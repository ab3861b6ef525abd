"""The kernel in Numba-CUDA."""

import math

from numba import float32 as f32
from numba_cuda_options import cuda, helper, kernel

from . import with_numba

normal = helper(with_numba.normal.py_func)


@kernel
def black_scholes(spot, strike, years, calls, puts, rate, volatility):
    i = cuda.grid(1)
    if i >= len(spot):
        return
    now, time = spot[i], years[i]
    spread = volatility * math.sqrt(time)
    d = (math.log(now / strike[i]) + (rate + f32(0.5) * volatility * volatility) * time) / spread
    owed = strike[i] * math.exp(-rate * time)
    first, second = normal(d), normal(d - spread)
    calls[i] = now * first - owed * second
    puts[i] = owed * (f32(1) - second) - now * (f32(1) - first)
