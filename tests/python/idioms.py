"""Functions in the styles that people write, which kernels must compute exactly as Python does.

Each `case_` takes an int n from -3 to 12, a float x and a read-only 4 x 6 array of f64.
"""

import cmath
import enum
import math
from math import pi, sqrt
from typing import NamedTuple

import numpy as np

TAPS = (0.25, 0.5, 0.25)
OFFSETS = ((-1, 0), (1, 0), (0, -1), (0, 1))
TABLE = np.array([3, 1, 4, 1, 5], np.int32)
WEIGHTS = [1.0, 2.0, 4.0]
DEBUG = False
MODE = "wrap"


class Cell(enum.IntEnum):
    WALL = 1
    FLUID = 2


class Settings:
    gravity = -9.81


class Vector(NamedTuple):
    x: float
    y: float

    def dot(self, other):
        return self.x * other.x + self.y * other.y


def clamp(value, low=0, high=3, *, scale=1):
    """Helpers have docstrings, defaults and keywords."""
    return max(low, min(value, high)) * scale


def total(row):
    result = 0
    for value in row:
        result += value
    return result


def twice(function, value):
    return function(function(value))


def find(row, limit):
    for k in range(len(row)):
        if row[k] > limit:
            return k
    return None


def case_keywords_and_defaults(n, x, a):
    return clamp(n) + clamp(x, high=1.5) + clamp(n, -1, scale=4) + clamp(*(n, 2, 5))


def case_collatz(n, x, a):
    n, steps = abs(n) + 1, 0
    while n != 1:
        n = 3 * n + 1 if n & 1 else n >> 1
        steps += 1
    return steps


def case_gcd(n, x, a):
    m = 18
    while m:
        n, m = m, n % m
    return n


def case_loop_else(n, x, a):
    for k in range(2, n):
        if n % k == 0:
            break
    else:
        return -1
    while k < 3:
        k += 1
    else:
        k *= 10
    return k


def case_counter_outlives_its_loop(n, x, a):
    k = -7
    for k in range(n):
        k *= 2
        n -= 1
    return k + 100 * n


def case_run_time_step(n, x, a):
    s = 0
    for k in range(n, -n, -n // 3 or 1):
        s = 3 * s + k
    return s


def case_while_true(n, x, a):
    while True:
        n += 3
        if n % 2:
            continue
        if n > 9:
            return n


def case_defined_in_branches(n, x, a):
    if n < 0:
        y = 1
    elif n < 5:
        y = x
    else:
        y = True
    return y


def case_variable_changes_type(n, x, a):
    v = n
    v = v / 2
    v = (v, n)
    v = a[v[1] % 4]
    return v[0]


def case_walrus_and_chained_assignment(n, x, a):
    p = q = n + 1
    r: float = x
    if (d := p * q - 20) > 0:
        r += d
    return r


def case_chained_comparison(n, x, a):
    return 0 <= n < 4 > a[n, 0]


def case_membership(n, x, a):
    return (n in (1, 5, 7)) + 2 * (n not in [0, 2]) + 4 * (n in range(3, 9))


def case_nested_unpacking(n, x, a):
    (p, q), r = (n, x), 3
    p, q = q, p
    return p * r - q


def case_tuple_operations(n, x, a):
    t = (n, n + 1)
    t += (*t, 5)
    return t[-1] + len(t[1:]) + t[n % 4] + sum(t) + max(t) + min(t[::2]) + (t[:2] == (3, 4))


def case_loops_over_tuples(n, x, a):
    s = 0.0
    for di, dj in OFFSETS:
        s += a[(n + di) % 4, 2 + dj]
    for k, tap in enumerate(TAPS):
        s += tap * a[0, k] + TAPS[(n + k) % 3]
    return s


def case_loops_over_arrays(n, x, a):
    s = total(a[n % 4]) + total(a[:, n % 6]) + total(TABLE)
    for row in a:
        s = s * 0.5 + row[1]
    return s


def case_enumerate_zip_reversed(n, x, a):
    s = 0.0
    for k, value in enumerate(a[1], 1):
        s += k * value
    for p, q in zip(a[0], a[2, : n % 7], strict=False):
        s += p * q
    for k in reversed(range(n)):
        s = s * 0.5 + k
    return s


def case_run_time_slices(n, x, a):
    return total(a[1, n:]) + total(a[2, :n]) + total(a[3, n::-2]) + len(a[n - 5 : n]) + a[1:][0][-1]


def case_shape(n, x, a):
    rows, columns = a.shape
    return rows * 10 + columns + a.size + a.ndim + a.shape[-1] + a[1:, ::2].shape[n % 2] + len(a[0])


def case_tuple_as_index(n, x, a):
    where = (n % 4, n % 6)
    return a[where] + a.T[n % 6, 1] + a[:, 2][1]


def case_row_chosen_at_run_time(n, x, a):
    p, q = a[0], a[:, 1]
    for _ in range(n):
        p, q = q, p
    return p[2] + len(q)


def case_scratch_array(n, x, a):
    s = 0.0
    for k in range(3):
        scratch = np.zeros((2, 3))
        scratch[k % 2, k] += x
        s += total(scratch[0]) - total(scratch[1])
    return s


def case_insertion_sort(n, x, a):
    window = np.empty(6, dtype=a.dtype)
    for k in range(6):
        j, value = k, a[n % 4, k]
        while j > 0 and window[j - 1] > value:
            window[j] = window[j - 1]
            j -= 1
        window[j] = value
    return window[n % 6]


def case_scratch_arrays_are_separate(n, x, a):
    def make(value):
        made = np.zeros(2, np.int64)
        made[1] = value
        return made

    p, q = make(n), make(7)
    return p[1] * 100 + q[1]


def case_tables(n, x, a):
    return TABLE[n % 5] + WEIGHTS[n % 3] + len(TABLE)


def case_constants(n, x, a):
    if DEBUG:
        return sorted({n: "never compiled"})
    if MODE == "wrap" and n % 3 == Cell.FLUID:
        return Settings.gravity * pi * np.pi * math.e
    return min(math.inf, np.inf, sqrt(n * n))


def case_functions_as_values(n, x, a):
    def shift(value):
        return value + n

    return twice(shift, x) + twice(lambda v: v * v, n) + twice(abs, x)


def case_closure_sees_later_assignments(n, x, a):
    def get():
        return n

    first = get()
    n += 5
    return first * 100 + get()


def case_optional_result(n, x, a):
    k = find(a[n % 4], x)
    return -1 if k is None else k


def case_named_tuples(n, x, a):
    v = Vector(x, y=n)
    p, q = v
    return v.dot(Vector(2.0, p)) + v[1] + q


def case_mandelbrot(n, x, a):
    c, z = complex(x / 4, n / 12), 0j
    for step in range(40):
        z = z * z + c
        if z.real * z.real + z.imag * z.imag > 4:
            return step
    return z.conjugate().imag


def case_complex_functions(n, x, a):
    z = complex(x, n)
    w = cmath.exp(z) + cmath.sqrt(z) + z**2 + np.exp(1j * x) / (z + 0.1)
    return round(1000 * (abs(w) + cmath.phase(w)))


def case_builtins(n, x, a):
    q, r = divmod(n, -4)
    return q * 10 + r + pow(n, 2) + max(n, x, 2) + round(n / 2) + int(-x) + bool(n) + 2**-1


def case_round_to_digits(n, x, a):
    return round(x / 7, 2)


def case_generator_expressions(n, x, a):
    return sum(k * k for k in range(n)) + any(v > x for v in a[0])


def case_reductions_of_a_row(n, x, a):
    row = a[n % 4]
    return sum(row) + max(row) + min(row) + all((n > 0, x > 0))


def case_array_methods(n, x, a):
    row = a[n % 4]
    return row.sum() + np.sum(row) + row.max() + np.min(row) + np.dot(row, a[0])


def case_slice_assignment(n, x, a):
    scratch = np.ones(6)
    scratch[:] = a[n % 4]
    scratch[1:3] = 0
    return total(scratch)


def case_array_from_values(n, x, a):
    v = np.array([x, 2.0, n])
    v[1] += 1
    return total(v)


def case_numpy_helpers(n, x, a):
    return np.clip(x, -1, 1) + np.mod(n, 5) + np.power(x, 2) + np.floor_divide(n, 2) + np.round(x)


def case_limits(n, x, a):
    return np.finfo(np.float32).eps + np.iinfo(np.int16).max * n + (x < float("inf"))


def case_order_of_evaluation(n, x, a):
    def bump(cells):
        cells[0] += 1
        return 1

    cells = np.zeros(4)
    before = cells[0]
    cells[1] = cells[0] + bump(cells) + 10 * cells[0]
    cells[0], cells[1] = cells[1], cells[0]
    n, cells[n] = 2, n + (n := 5) + n
    cells[1:] = cells[:-1]
    return before + cells[1] + 100 * cells[2] + 10_000 * cells[3]


def case_characters(n, x, a):
    letter = ord("a") + n
    return letter - ord("0") + 100 * (letter in b"aeiou") + 1000 * (abs(n) not in b"\0\7\xff")
