"""The prices of European calls and puts."""

import math

import numpy as np
from posing import (
    Array,
    Kind,
    Problem,
    Random,
    benchmark,
    cached,
    f32,
    repeated,
    uniform,
    within,
)


@benchmark("Black-Scholes, 2^21", Kind.COMPUTE, starting=True, large=repeated(16))
@cached
def pose(random: Random) -> Problem:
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
