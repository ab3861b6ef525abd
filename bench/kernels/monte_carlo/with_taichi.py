"""The kernel in Taichi."""

import taichi as ti


@ti.func
def draw(state: ti.template()):
    state ^= state << 13
    state ^= state >> 17
    state ^= state << 5
    return ti.f32(state >> 8) * 2.0**-24


@ti.kernel
def monte_carlo(seeds: ti.template(), hits: ti.template(), samples: ti.i32):
    for i in seeds:
        state = seeds[i]
        inside = 0
        for _ in range(samples):
            x = draw(state)
            y = draw(state)
            inside += ti.i32(x * x + y * y < 1)
        hits[i] = inside
