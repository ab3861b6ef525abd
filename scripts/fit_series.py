"""Fits the polynomials of translator/maths/series.h, and prints translator/maths/series.c.

    python scripts/fit_series.py | clang-format-19 > translator/maths/series.c

It needs mpmath. Each fit is by least squares at Chebyshev nodes, reweighted by Lawson's method so
that it nears the least maximum error. Coefficients are rounded lowest first, and the later ones
make up for the rounding of the earlier.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from mpmath import mp

Real = Any
NODES, ROUNDS = 160, 12
DIGITS = (24, 53)
mp.dps = 70


class Series(NamedTuple):
    name: str
    terms: tuple[int, int]  # for f32 and f64
    low: float
    high: tuple[float, float]
    # At a point: the polynomial's variable, its ideal value, and the factor by which an error in it
    # becomes a relative error in the result.
    sample: Callable[[Real], tuple[Real, Real, Real]]


def around_zero(name: str, terms: tuple[int, int], reach: float, sample: Any) -> Series:
    return Series(name, terms, -reach, (reach, reach), sample)


def odd(name: str, terms: tuple[int, int], reach: float, f: Any) -> Series:
    """f(x) = x + x^3 P(x^2)"""
    return Series(name, terms, 0, (reach, reach), lambda x: (x**2, (f(x) - x) / x**3, x**3 / f(x)))


def fine_log(s: Real) -> tuple[Real, Real, Real]:
    return s**2, (2 * mp.atanh(s / 2) - s - s**3 / 12) / s**5, s**4


def erf_tail(x: Real) -> tuple[Real, Real, Real]:
    return x - 1, -mp.log(mp.erfc(x)) - x**2, mp.erfc(x)


# Angles reach a little past pi / 2 and pi / 4, since their reduction rounds a product.
ALL = [
    around_zero("exp", (5, 11), 0.3467, lambda r: (r, mp.expm1(r) / r, r / mp.exp(r))),
    around_zero("exp2", (5, 11), 0.5, lambda r: (r, (2**r - 1) / r, r / 2**r)),
    around_zero("expm1", (5, 10), 0.3467, lambda r: (r, (mp.expm1(r) - r) / r**2, r)),
    Series("log", (3, 7), 0, (0.1716,) * 2, lambda s: (s**2, 2 * (mp.atanh(s) - s) / s**3, s**2)),
    Series("fine_log", (3, 7), 0, (0.3432,) * 2, fine_log),
    odd("wide_sin", (4, 8), 1.58, mp.sin),
    odd("sin", (3, 6), 0.795, mp.sin),
    Series("cos", (3, 6), 0, (0.795,) * 2, lambda r: (r**2, (mp.cos(r) - 1) / r**2, r**2)),
    odd("tan", (6, 14), 0.795, mp.tan),
    odd("atan", (8, 19), 1, mp.atan),
    odd("asin", (5, 12), 0.5, mp.asin),
    Series("erf", (6, 12), 0, (0.875,) * 2, lambda x: (x**2, mp.erf(x) / x - 1, x / mp.erf(x))),
    Series("erf_tail", (7, 19), 0.875, (4, 6), erf_tail),
]


def solve(rows: list[list[Real]], weights: list[Real], digits: int) -> list[Real]:
    """Each row has the powers, highest first, and then the value. So has the result, less that."""
    count = len(rows[0]) - 1
    columns = list(zip(*rows, strict=True))
    weighted = [[w * x for w, x in zip(weights, c, strict=True)] for c in columns[:count]]
    system = [[mp.fdot(w, column) for column in columns] for w in weighted]
    for i, pivot in enumerate(system):
        for row in system[i + 1 :]:
            factor = row[i] / pivot[i]
            row[:] = [x - factor * p for x, p in zip(row, pivot, strict=True)]
    result = [mp.zero] * count
    for i in reversed(range(count)):
        exact = (system[i][count] - mp.fdot(system[i][:count], result)) / system[i][i]
        with mp.workprec(digits):
            result[i] = +exact
    return result


def fit(series: Series, kind: int) -> tuple[float, list[Real]]:
    """The greatest relative error, in units of 2^-digits, and the coefficients, lowest first."""
    rows = []
    for node in range(NODES):
        place = (1 + mp.cospi(mp.mpf(2 * node + 1) / (2 * NODES))) / 2
        x, value, factor = series.sample(series.low + (series.high[kind] - series.low) * place)
        powers = [x**n for n in reversed(range(series.terms[kind]))]
        rows.append([factor * entry for entry in [*powers, value]])
    weights, fits = [mp.one] * NODES, []
    for _ in range(ROUNDS):
        result = solve(rows, weights, DIGITS[kind])
        errors = [abs(mp.fdot(row, [*result, -1])) * 2 ** DIGITS[kind] for row in rows]
        fits.append((float(max(errors)), result[::-1]))
        weights = [w * e for w, e in zip(weights, errors, strict=True)]
    return min(fits)


def main() -> None:
    print("/* The coefficients of series.h, written by scripts/fit_series.py. Each comment has the")
    print(" * fits' greatest relative errors, in units of 2^-24 and 2^-53. */")
    print('#include "translator/maths/series.h"')
    for series in ALL:
        fits = [fit(series, kind) for kind in range(2)]
        print(f"\n/* {fits[0][0]:.2g} and {fits[1][0]:.2g} */")
        print(f"const maths_series maths_{series.name}_series[2] = {{")
        for (_, terms), shown in zip(fits, (9, 17), strict=True):
            numbers = ", ".join(f"{float(term):.{shown}g}" for term in terms)
            print(f"{{{len(terms)}, {{{numbers}}}}},")
        print("};")


if __name__ == "__main__":
    main()
