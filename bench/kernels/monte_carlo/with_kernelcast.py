"""The kernel in plain Python."""

import numpy as np

import kernelcast as kc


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
