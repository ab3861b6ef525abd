/* The special functions that CUDA has beyond C's, built from the opcodes. */
#ifndef KERNELCAST_DEVICE_SPECIAL_H
#define KERNELCAST_DEVICE_SPECIAL_H

#define __KC_PI 3.14159265358979323846
#define __KC_ROOT_PI 1.77245385090551602730

/* ---- Relatives of the error function ---- */

template <class _Real> __KC_DEVICE _Real __maths_erfcx(_Real x) {
    _Real square = x * x;
    if (x < 9) {
        _Real lost = square < 1000 ? __maths_fma(x, x, -square) : 0;
        return __maths_exp(square) * (__maths_erfc(x) * (1 + lost));
    }
    _Real series = 1; /* the asymptotic one, as erfc would soon underflow */
    for (int odd = 39; odd > 0; odd -= 2)
        series = 1 - series * odd / (2 * square);
    return series / (_Real)__KC_ROOT_PI / x;
}

/* The z at which erf is `x` and erfc is `rest`, both from 0 to 1. Only the lesser need be exact.
 * Winitzki's estimate has three digits, and each step of Newton's doubles them. */
template <class _Real> __KC_DEVICE _Real __maths_invert_erf(_Real x, _Real rest) {
    if (!(rest > 0))
        return rest == 0 ? __builtin_inff() : __builtin_nanf("");
    const _Real shape = (_Real)0.147, slope = (_Real)(__KC_ROOT_PI / 2);
    _Real logarithm = __maths_log(rest * (1 + x));
    _Real middle = (_Real)(2 / __KC_PI) / shape + logarithm / 2;
    _Real z = x < (_Real)0.125
                  ? slope * x
                  : __maths_sqrt(__maths_sqrt(middle * middle - logarithm / shape) - middle);
    for (int step = 0; step < 3; step++) {
        if (x < rest) {
            z += (x - __maths_erf(z)) * slope * __maths_exp(z * z);
        } else {
            _Real scaled = __maths_erfcx(z);
            z += (__maths_fma(-z, z, -__maths_log(rest)) + __maths_log(scaled)) * slope * scaled;
        }
    }
    return z;
}

template <class _Real> __KC_DEVICE _Real __maths_erfinv(_Real x) {
    return __maths_copysign(__maths_invert_erf(__maths_fabs(x), 1 - __maths_fabs(x)), x);
}

template <class _Real> __KC_DEVICE _Real __maths_erfcinv(_Real x) {
    return __maths_copysign(__maths_invert_erf(__maths_fabs(1 - x), x > 1 ? 2 - x : x), 1 - x);
}

/* The tail is so steep that what the argument loses in rounding must be put back. */
template <class _Real> __KC_DEVICE _Real __maths_normcdf(_Real x) {
    constexpr double root_half = 0.70710678118654752440, beyond_double = -4.8336466567264565e-17;
    constexpr _Real high = (_Real)root_half, low = (_Real)(root_half - high + beyond_double);
    _Real z = -x * high, lost = __maths_fma(-x, high, -z) - x * low;
    return __maths_erfc(z) * (z > 1 && z < 30 ? 1 - 2 * z * lost : 1) / 2;
}

template <class _Real> __KC_DEVICE _Real __maths_normcdfinv(_Real x) {
    return 0 - (_Real)1.41421356237309504880 * __maths_erfcinv(2 * x);
}

/* ---- Bessel functions, in double precision ---- */

namespace __kernelcast {

/* Of the first and second kinds: orders 0 and 1, and the first kind at one more order. */
struct bessel {
    double j0, j1, y0, y1, jn;
};

/* Hankel's expansion at order 0 or 1, which is exact to a double from here on. */
constexpr double far_bessel = 25;
__KC_DEVICE void expand_bessel(int order, double x, double &first, double &second) {
    double even = 1, odd = 0, term = 1;
    for (int k = 1; k < 24; k += 2) {
        odd += term *= (4 * order - (2 * k - 1) * (2 * k - 1)) / (8 * k * x);
        even += term *= ((2 * k + 1) * (2 * k + 1) - 4 * order) / (8 * (k + 1) * x);
    }
    double sine = __maths_sin(x), cosine = __maths_cos(x), scale = __maths_rsqrt(x) / __KC_ROOT_PI;
    double along = order ? sine - cosine : sine + cosine;
    double across = order ? -sine - cosine : sine - cosine;
    first = scale * (even * along - odd * across);
    second = scale * (even * across + odd * along);
}

/* Miller's recurrence from a high order down, with Neumann's series for the second kind. Each value
 * is a multiple of the true one until the end, and they shrink together before they can overflow.
 */
__KC_DEVICE bessel descend_bessel(int n, double x) {
    double above = 0, here = 1, total = 0, series0 = 0, series1 = 0, wanted = 0;
    double reach = __maths_fmax((double)n, x);
    for (long k = (long)(reach + 8 * __maths_sqrt(reach)) + 16; k > 0; k--) {
        double below = 2 * k / x * here - above;
        if (k == n)
            wanted = here;
        if (k % 2 == 0) {
            double weight = (k % 4 ? -2.0 : 2.0) / k;
            total += 2 * here, series0 += weight * here, series1 += weight * (below - above);
        }
        double shrink = __maths_fabs(below) > 0x1p100 ? 0x1p-100 : 1;
        above = here * shrink, here = below * shrink;
        total *= shrink, series0 *= shrink, series1 *= shrink, wanted *= shrink;
    }
    total += here;
    double j0 = here / total, j1 = above / total;
    double logarithm = __maths_log(x / 2) + 0.57721566490153286061;
    return {j0, j1, (logarithm * j0 - 2 * series0 / total) * (2 / __KC_PI),
            (logarithm * j1 - j0 / x + series1 / total) * (2 / __KC_PI), n ? wanted / total : j0};
}

/* Order n of either kind, from orders 0 and 1. For the first kind, it is stable while n < x. */
__KC_DEVICE double ascend_bessel(int n, double x, double here, double above) {
    for (int k = 1; k <= n; k++) {
        double next = __maths_isinf(above) ? above : 2.0 * k / x * above - here;
        here = above, above = next;
    }
    return here;
}

/* For x that is not negative. */
__KC_DEVICE bessel evaluate_bessel(int n, double x) {
    if (x < 0x1p-60) { /* the first term of each series */
        double jn = __maths_pow(x / 2, (double)n) / __maths_tgamma(n + 1.0);
        return {1, x / 2, (__maths_log(x) - 0.11593151565841244881) * (2 / __KC_PI),
                -2 / __KC_PI / x, jn};
    }
    if (x < far_bessel || x <= n)
        return descend_bessel(n, x);
    bessel values = {};
    if (!__maths_isinf(x)) {
        expand_bessel(0, x, values.j0, values.y0);
        expand_bessel(1, x, values.j1, values.y1);
        values.jn = ascend_bessel(n, x, values.j0, values.j1);
    }
    return values;
}

/* The modified function of the first kind, at order 0 or 1. No term of its series cancels another.
 */
__KC_DEVICE double modified_bessel(int order, double x) {
    double term = order ? x / 2 : 1, sum = x == x ? term : x;
    for (int k = 1; __maths_fabs(term) > 0x1p-60 * __maths_fabs(sum); k++)
        sum += term *= x / (2 * k) * (x / (2 * (k + order)));
    return sum;
}

} // namespace __kernelcast

__KC_DEVICE double __maths_jn(int n, double x) {
    double value = n < 0 ? __builtin_nan("") : __kernelcast::evaluate_bessel(n, __maths_fabs(x)).jn;
    return n % 2 && __maths_signbit(x) ? -value : value;
}

__KC_DEVICE double __maths_yn(int n, double x) {
    if (n < 0 || x < 0)
        return __builtin_nan("");
    __kernelcast::bessel values = __kernelcast::evaluate_bessel(0, __maths_fabs(x));
    return __kernelcast::ascend_bessel(n, x, values.y0, values.y1);
}

__KC_DEVICE double __maths_j0(double x) {
    return __maths_jn(0, x);
}
__KC_DEVICE double __maths_j1(double x) {
    return __maths_jn(1, x);
}
__KC_DEVICE double __maths_y0(double x) {
    return __maths_yn(0, x);
}
__KC_DEVICE double __maths_y1(double x) {
    return __maths_yn(1, x);
}
__KC_DEVICE double __maths_cyl_bessel_i0(double x) {
    return __kernelcast::modified_bessel(0, x);
}
__KC_DEVICE double __maths_cyl_bessel_i1(double x) {
    return __kernelcast::modified_bessel(1, x);
}

#undef __KC_PI
#undef __KC_ROOT_PI
#endif
