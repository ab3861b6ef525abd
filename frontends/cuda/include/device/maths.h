/* The maths library under its own names, as overloads for the device beside the host's.
 *
 * This must come before <cmath>. clang lets the device call a constexpr function, as most of those
 * in <cmath> are, unless it has already seen one for the device with the same parameters, in a
 * system header. */
#ifndef KERNELCAST_DEVICE_MATHS_H
#define KERNELCAST_DEVICE_MATHS_H
#pragma clang system_header

#include "traits.h"

#define __KC_MATHS __KC_DEVICE
#define __KC_OPCODE extern "C" __device__ __attribute__((const))
#include "maths_core.h"
#include "special.h"

/* ---- What only CUDA has, and C's ways of giving two results ---- */

#define __KC_GENERIC template <class _Real> __KC_DEVICE

__KC_GENERIC _Real __maths_nearbyint(_Real x) {
    return __maths_rint(x);
}
__KC_GENERIC _Real __maths_rcbrt(_Real x) {
    return 1 / __maths_cbrt(x);
}
__KC_GENERIC _Real __maths_rhypot(_Real x, _Real y) {
    return 1 / __maths_hypot(x, y);
}
__KC_GENERIC _Real __maths_fdivide(_Real x, _Real y) {
    return x / y;
}
__KC_GENERIC _Real __maths_scalbn(_Real x, int n) {
    return __maths_ldexp(x, n);
}

__KC_GENERIC _Real __maths_scalbln(_Real x, long n) {
    return __maths_ldexp(x, n < -4096 ? -4096 : n > 4096 ? 4096 : (int)n);
}

__KC_GENERIC long __maths_lrint(_Real x) {
    return __kernelcast::to_integer<long>(x, __kernelcast::nearest);
}
__KC_GENERIC long __maths_lround(_Real x) {
    return __maths_lrint(__maths_round(x));
}
__KC_GENERIC long long __maths_llrint(_Real x) {
    return __maths_lrint(x);
}
__KC_GENERIC long long __maths_llround(_Real x) {
    return __maths_lround(x);
}

__KC_GENERIC _Real __maths_frexp(_Real x, int *exponent) {
    *exponent = __maths_exponent(x);
    return __maths_significand(x);
}

__KC_GENERIC _Real __maths_modf(_Real x, _Real *whole) {
    *whole = __maths_trunc(x);
    return __maths_fraction(x);
}

__KC_GENERIC _Real __maths_remquo(_Real x, _Real y, int *quotient) {
    *quotient = __maths_quotient(x, y);
    return __maths_remainder(x, y);
}

__KC_GENERIC void __maths_sincos(_Real x, _Real *sine, _Real *cosine) {
    *sine = __maths_sin(x), *cosine = __maths_cos(x);
}

__KC_GENERIC void __maths_sincospi(_Real x, _Real *sine, _Real *cosine) {
    *sine = __maths_sinpi(x), *cosine = __maths_cospi(x);
}

__KC_GENERIC _Real __maths_norm3d(_Real x, _Real y, _Real z) {
    return __maths_hypot(__maths_hypot(x, y), z);
}
__KC_GENERIC _Real __maths_rnorm3d(_Real x, _Real y, _Real z) {
    return 1 / __maths_norm3d(x, y, z);
}

__KC_GENERIC _Real __maths_norm4d(_Real x, _Real y, _Real z, _Real w) {
    return __maths_hypot(__maths_hypot(x, y), __maths_hypot(z, w));
}

__KC_GENERIC _Real __maths_rnorm4d(_Real x, _Real y, _Real z, _Real w) {
    return 1 / __maths_norm4d(x, y, z, w);
}

__KC_GENERIC _Real __maths_norm(int count, const _Real *values) {
    _Real length = 0;
    for (int i = 0; i < count; i++)
        length = __maths_hypot(length, values[i]);
    return length;
}

__KC_GENERIC _Real __maths_rnorm(int count, const _Real *values) {
    return 1 / __maths_norm(count, values);
}

#undef __KC_GENERIC

/* ---- The names ---- */

/* A shape defines `name` for one type, in terms of __maths_`core`. */
#define __KC_CALL(result, name, core, parameters, ...) \
    __KC_DEVICE result name parameters {               \
        return (result)__maths_##core(__VA_ARGS__);    \
    }
#define __KC_UNARY(real, ...) __KC_CALL(real, __VA_ARGS__, (real x), x)
#define __KC_BINARY(real, ...) __KC_CALL(real, __VA_ARGS__, (real x, real y), x, y)
#define __KC_TERNARY(real, ...) __KC_CALL(real, __VA_ARGS__, (real x, real y, real z), x, y, z)
#define __KC_QUATERNARY(real, ...) \
    __KC_CALL(real, __VA_ARGS__, (real x, real y, real z, real w), x, y, z, w)
#define __KC_TO_BOOL(real, ...) __KC_CALL(bool, __VA_ARGS__, (real x), x)
#define __KC_TO_INT(real, ...) __KC_CALL(int, __VA_ARGS__, (real x), x)
#define __KC_TO_LONG(real, ...) __KC_CALL(long, __VA_ARGS__, (real x), x)
#define __KC_TO_LONG_LONG(real, ...) __KC_CALL(long long, __VA_ARGS__, (real x), x)
#define __KC_BY_INT(real, ...) __KC_CALL(real, __VA_ARGS__, (real x, int n), x, n)
#define __KC_BY_LONG(real, ...) __KC_CALL(real, __VA_ARGS__, (real x, long n), x, n)
#define __KC_OF_ORDER(real, ...) __KC_CALL(real, __VA_ARGS__, (int n, real x), n, x)
#define __KC_OF_ARRAY(real, ...) __KC_CALL(real, __VA_ARGS__, (int n, const real *x), n, x)
#define __KC_FREXP(real, ...) __KC_CALL(real, __VA_ARGS__, (real x, int *n), x, n)
#define __KC_MODF(real, ...) __KC_CALL(real, __VA_ARGS__, (real x, real * y), x, y)
#define __KC_REMQUO(real, ...) __KC_CALL(real, __VA_ARGS__, (real x, real y, int *n), x, y, n)
#define __KC_SINCOS(real, ...) __KC_CALL(void, __VA_ARGS__, (real x, real * y, real * z), x, y, z)

#define __KC_PLAIN(shape, name) __KC_##shape(double, name, name) __KC_##shape(float, name##f, name)
#define __KC_OVERLOADED(shape, name) __KC_PLAIN(shape, name) __KC_##shape(float, name, name)
#define __KC_STANDARD(shape, name)               \
    __KC_OVERLOADED(shape, name) namespace std { \
        using ::name;                            \
        using ::name##f;                         \
    }

/* As in C++, integers and mixed types are computed as doubles. */
#define __KC_NUMBERS(result, condition) \
    __KC_DEVICE typename __kernelcast::only_if<condition, result>::type
#define __KC_PROMOTED_ONE(name)                                              \
    template <class _X> __KC_NUMBERS(double, __is_integral(_X)) name(_X x) { \
        return __maths_##name((double)x);                                    \
    }
#define __KC_PROMOTED_TWO(name)                                      \
    template <class _X, class _Y>                                    \
    __KC_NUMBERS(double, __is_arithmetic(_X) && __is_arithmetic(_Y)) \
    name(_X x, _Y y) {                                               \
        return __maths_##name((double)x, (double)y);                 \
    }
#define __KC_ONE(name) __KC_PROMOTED_ONE(name) __KC_STANDARD(UNARY, name)
#define __KC_TWO(name) __KC_PROMOTED_TWO(name) __KC_STANDARD(BINARY, name)
#define __KC_EXTRA(name) __KC_PROMOTED_ONE(name) __KC_OVERLOADED(UNARY, name)
#define __KC_TEST(name)                                                              \
    __KC_TO_BOOL(float, name, name) __KC_TO_BOOL(double, name, name) namespace std { \
        using ::name;                                                                \
    }

template <class _X, class _Y, class _Z>
__KC_NUMBERS(double, __is_arithmetic(_X) && __is_arithmetic(_Y) && __is_arithmetic(_Z))
fma(_X x, _Y y, _Z z) {
    return __maths_fma((double)x, (double)y, (double)z);
}

template <class _X> __KC_NUMBERS(double, __is_integral(_X)) ldexp(_X x, int n) {
    return __maths_ldexp((double)x, n);
}

// clang-format off
__KC_ONE(fabs) __KC_ONE(sqrt) __KC_ONE(cbrt)
__KC_ONE(floor) __KC_ONE(ceil) __KC_ONE(trunc) __KC_ONE(rint) __KC_ONE(nearbyint) __KC_ONE(round)
__KC_ONE(exp) __KC_ONE(exp2) __KC_ONE(expm1)
__KC_ONE(log) __KC_ONE(log2) __KC_ONE(log10) __KC_ONE(log1p) __KC_ONE(logb)
__KC_ONE(sin) __KC_ONE(cos) __KC_ONE(tan) __KC_ONE(asin) __KC_ONE(acos) __KC_ONE(atan)
__KC_ONE(sinh) __KC_ONE(cosh) __KC_ONE(tanh) __KC_ONE(asinh) __KC_ONE(acosh) __KC_ONE(atanh)
__KC_ONE(erf) __KC_ONE(erfc) __KC_ONE(tgamma) __KC_ONE(lgamma)
__KC_TWO(pow) __KC_TWO(hypot) __KC_TWO(atan2) __KC_TWO(fmod) __KC_TWO(remainder)
__KC_TWO(fmin) __KC_TWO(fmax) __KC_TWO(fdim) __KC_TWO(copysign) __KC_TWO(nextafter)
__KC_TEST(isnan) __KC_TEST(isinf) __KC_TEST(isfinite) __KC_TEST(isnormal) __KC_TEST(signbit)

__KC_STANDARD(TERNARY, fma) __KC_STANDARD(TO_INT, ilogb)
__KC_STANDARD(TO_LONG, lrint) __KC_STANDARD(TO_LONG_LONG, llrint)
__KC_STANDARD(TO_LONG, lround) __KC_STANDARD(TO_LONG_LONG, llround)
__KC_STANDARD(BY_INT, ldexp) __KC_STANDARD(BY_INT, scalbn) __KC_STANDARD(BY_LONG, scalbln)
__KC_STANDARD(FREXP, frexp) __KC_STANDARD(MODF, modf) __KC_STANDARD(REMQUO, remquo)

__KC_EXTRA(rsqrt) __KC_EXTRA(rcbrt) __KC_EXTRA(exp10) __KC_EXTRA(sinpi) __KC_EXTRA(cospi)
__KC_EXTRA(erfinv) __KC_EXTRA(erfcinv) __KC_EXTRA(erfcx) __KC_EXTRA(normcdf) __KC_EXTRA(normcdfinv)
__KC_EXTRA(cyl_bessel_i0) __KC_EXTRA(cyl_bessel_i1)
__KC_OVERLOADED(SINCOS, sincos) __KC_OVERLOADED(SINCOS, sincospi)

__KC_PLAIN(UNARY, j0) __KC_PLAIN(UNARY, j1) __KC_PLAIN(OF_ORDER, jn)
__KC_PLAIN(UNARY, y0) __KC_PLAIN(UNARY, y1) __KC_PLAIN(OF_ORDER, yn)
__KC_PLAIN(BINARY, rhypot) __KC_PLAIN(BINARY, fdivide)
__KC_PLAIN(TERNARY, norm3d) __KC_PLAIN(QUATERNARY, norm4d) __KC_PLAIN(OF_ARRAY, norm)
__KC_PLAIN(TERNARY, rnorm3d) __KC_PLAIN(QUATERNARY, rnorm4d) __KC_PLAIN(OF_ARRAY, rnorm)

/* The fast intrinsics are as exact as the rest. */
__KC_UNARY(float, __expf, exp) __KC_UNARY(float, __exp10f, exp10) __KC_UNARY(float, __tanhf, tanh)
__KC_UNARY(float, __logf, log) __KC_UNARY(float, __log2f, log2) __KC_UNARY(float, __log10f, log10)
__KC_UNARY(float, __sinf, sin) __KC_UNARY(float, __cosf, cos) __KC_UNARY(float, __tanf, tan)
__KC_BINARY(float, __powf, pow) __KC_BINARY(float, __fdividef, fdivide)
__KC_SINCOS(float, __sincosf, sincos)

__KC_TO_INT(float, __isnanf, isnan) __KC_TO_INT(double, __isnan, isnan)
__KC_TO_INT(float, __isinff, isinf) __KC_TO_INT(double, __isinf, isinf)
__KC_TO_INT(float, __finitef, isfinite) __KC_TO_INT(double, __finite, isfinite)
__KC_TO_INT(float, __signbitf, signbit) __KC_TO_INT(double, __signbit, signbit)
__KC_UNARY(float, abs, fabs) __KC_UNARY(double, abs, fabs)

__KC_DEVICE float __saturatef(float x) { return x > 0 ? (x < 1 ? x : 1) : 0; }
__KC_DEVICE float nanf(const char *) { return __builtin_nanf(""); }
__KC_DEVICE double nan(const char *) { return __builtin_nan(""); }
// clang-format on

/* The least integer stays as it is, so the negation must be free to wrap. */
#define __KC_ABS(name, type)                             \
    __KC_DEVICE type name(type x) {                      \
        return x < 0 ? (type)(0 - (unsigned type)x) : x; \
    }
__KC_ABS(abs, int)
__KC_ABS(abs, long)
__KC_ABS(abs, long long)
__KC_ABS(labs, long)
__KC_ABS(llabs, long long)
#undef __KC_ABS

namespace std {
using ::abs;
using ::labs;
using ::llabs;
using ::nan;
using ::nanf;
} // namespace std

/* ---- min and max, for the host too ---- */

/* Each type has its own overload, which is then a better match than std::min is. */
#define __KC_EXTREMES(least, most, type, lesser, greater)   \
    __KC_DEFAULT __KC_ANYWHERE type least(type x, type y) { \
        return lesser;                                      \
    }                                                       \
    __KC_DEFAULT __KC_ANYWHERE type most(type x, type y) {  \
        return greater;                                     \
    }
#define __KC_INTEGERS(least, most, type) __KC_EXTREMES(least, most, type, y<x ? y : x, y> x ? y : x)
__KC_INTEGERS(min, max, int)
__KC_INTEGERS(min, max, unsigned)
__KC_INTEGERS(min, max, long)
__KC_INTEGERS(min, max, unsigned long)
__KC_INTEGERS(min, max, long long)
__KC_INTEGERS(min, max, unsigned long long)
__KC_INTEGERS(umin, umax, unsigned)
__KC_INTEGERS(llmin, llmax, long long)
__KC_INTEGERS(ullmin, ullmax, unsigned long long)
__KC_EXTREMES(min, max, float, __builtin_fminf(x, y), __builtin_fmaxf(x, y))
__KC_EXTREMES(min, max, double, __builtin_fmin(x, y), __builtin_fmax(x, y))

/* Other pairs of numbers meet in the type of their sum. */
#define __KC_MIXED(name)                                                                          \
    template <class _X, class _Y, class _Sum = decltype(_X() + _Y())>                             \
    __KC_ANYWHERE typename __kernelcast::only_if<                                                 \
        __is_arithmetic(_X) && __is_arithmetic(_Y) && sizeof(_Sum) <= sizeof(double), _Sum>::type \
    name(_X x, _Y y) {                                                                            \
        return ::name((_Sum)x, (_Sum)y);                                                          \
    }
__KC_MIXED(min)
__KC_MIXED(max)

/* ---- The host's share of what only CUDA has ---- */

#define __KC_FOR_HOST(name, value)                                                            \
    __KC_DEFAULT static inline double name(double x) {                                        \
        return value;                                                                         \
    }                                                                                         \
    __KC_DEFAULT static inline float name##f(float x) {                                       \
        return (float)name((double)x);                                                        \
    }                                                                                         \
    template <class _X>                                                                       \
    static inline typename __kernelcast::only_if<__is_same(_X, float), _X>::type name(_X x) { \
        return name##f(x);                                                                    \
    }
__KC_FOR_HOST(rsqrt, 1 / __builtin_sqrt(x))
__KC_FOR_HOST(rcbrt, 1 / __builtin_cbrt(x))
__KC_FOR_HOST(normcdf, __builtin_erfc(x * -0.70710678118654752440) / 2)

/* ---- What clang calls for std::complex. A product comes here only if it is NaN. ---- */

#define __KC_COMPLEX(real, multiply, divide)                                                      \
    extern "C" __device__ __KC_INLINE _Complex real multiply(real a, real b, real c, real d) {    \
        return __builtin_complex(a * c - b * d, a * d + b * c);                                   \
    }                                                                                             \
    extern "C" __device__ __KC_INLINE _Complex real divide(real a, real b, real c, real d) {      \
        real scale = fmax(fabs(c), fabs(d));                                                      \
        c /= scale, d /= scale;                                                                   \
        real size = c * c + d * d;                                                                \
        return __builtin_complex((a * c + b * d) / size / scale, (b * c - a * d) / size / scale); \
    }
__KC_COMPLEX(float, __mulsc3, __divsc3)
__KC_COMPLEX(double, __muldc3, __divdc3)

#endif
