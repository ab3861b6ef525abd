"""The kernel in plain Python."""

import kernelcast as kc


def newton(values, roots, tolerance):
    i = kc.global_id(0)
    a = values[i]
    x = a
    for _ in range(100):
        step = (x * x * x - a) / (3 * x * x)
        x -= step
        if abs(step) < tolerance * x:
            break
    roots[i] = x
