/* OpenCL C's functions of floats and doubles: maths, tests and geometry. */
#ifndef KERNELCAST_OPENCL_MATHS_H
#define KERNELCAST_OPENCL_MATHS_H

#include "integers.h"

#define __KC_MATHS __KC_DEFINE
#include "../device/maths_core.h"

/* ---- What CUDA has no need of ---- */

/* A root takes whole powers of two out first, or the logarithm would magnify the error in 1 / n. */
#define __KC_HELPERS(T, ...)                                                              \
    __KC_DEFINE T __maths_rootn(T x, int n) {                                             \
        if (n == 0 || (x < 0 && n % 2 == 0))                                              \
            return NAN;                                                                   \
        int whole = __maths_exponent(x) / n;                                              \
        T rest = __maths_ldexp(__maths_fabs(x), -whole * n);                              \
        T root = __maths_ldexp(__maths_pow(rest, 1 / (T)n), whole);                       \
        return n % 2 ? __maths_copysign(root, x) : root;                                  \
    }                                                                                     \
    __KC_DEFINE T __maths_pown(T x, int n) {                                              \
        T size = __maths_pow(__maths_fabs(x), (T)n);                                      \
        return n % 2 ? __maths_copysign(size, x) : size;                                  \
    }                                                                                     \
    __KC_DEFINE T __maths_powr(T x, T y) {                                                \
        T size = __maths_fabs(x), exponent = y * (size == 0 ? -INFINITY : size - 1);      \
        return x < 0 || exponent != exponent ? NAN : __maths_pow(size, y);                \
    }                                                                                     \
    __KC_DEFINE T __maths_fract(T x) {                                                    \
        T part = x - __maths_floor(x);                                                    \
        return x == 0 || __maths_isinf(x) ? __maths_copysign((T)0, x)                     \
               : part == 1                ? __maths_nextafter(part, (T)0)                 \
                                          : part;                                                        \
    }                                                                                     \
    __KC_DEFINE int __maths_gamma_sign(T x) {                                             \
        bool is_pole = x <= 0 && x == __maths_floor(x);                                   \
        return is_pole ? 0 : x < 0 && __maths_fmod(__maths_floor(x), (T)2) != 0 ? -1 : 1; \
    }
__KC_REALS(__KC_HELPERS, )

// clang-format off
/* ---- Functions of each lane ---- */

#define __KC_ONE(T, name) __KC_UNARY(T, name, T, __maths_##name(x))
#define __KC_TWO(T, name) __KC_BINARY(T, name, T, T, __maths_##name(x, y))
#define __KC_BY_INT(T, name) __KC_BINARY(T, name, T, int, __maths_##name(x, y))
#define __KC_MIXED(n, T)                                                                 \
    __KC_SPREAD(n, fmin, T, T) __KC_SPREAD(n, fmax, T, T) __KC_SPREAD(n, ldexp, T, int)  \
    __KC_IS(T##n, mix, (T##n x, T##n y, T z), mix(x, y, (T##n)z))                        \
    __KC_IS(T##n, step, (T x, T##n y), step((T##n)x, y))                                 \
    __KC_IS(T##n, smoothstep, (T x, T y, T##n z), smoothstep((T##n)x, (T##n)y, z))

#define __KC_FUNCTIONS(T, S, U, ...)                                                               \
    __KC_ONE(T, fabs) __KC_ONE(T, sqrt) __KC_ONE(T, rsqrt) __KC_ONE(T, cbrt)                       \
    __KC_ONE(T, floor) __KC_ONE(T, ceil) __KC_ONE(T, trunc) __KC_ONE(T, rint) __KC_ONE(T, round)   \
    __KC_ONE(T, exp) __KC_ONE(T, exp2) __KC_ONE(T, exp10) __KC_ONE(T, expm1)                       \
    __KC_ONE(T, log) __KC_ONE(T, log2) __KC_ONE(T, log10) __KC_ONE(T, log1p) __KC_ONE(T, logb)     \
    __KC_ONE(T, sin) __KC_ONE(T, cos) __KC_ONE(T, tan) __KC_ONE(T, sinpi) __KC_ONE(T, cospi)       \
    __KC_ONE(T, asin) __KC_ONE(T, acos) __KC_ONE(T, atan)                                          \
    __KC_ONE(T, sinh) __KC_ONE(T, cosh) __KC_ONE(T, tanh)                                          \
    __KC_ONE(T, asinh) __KC_ONE(T, acosh) __KC_ONE(T, atanh)                                       \
    __KC_ONE(T, erf) __KC_ONE(T, erfc) __KC_ONE(T, tgamma) __KC_ONE(T, lgamma)                     \
    __KC_TWO(T, pow) __KC_TWO(T, powr) __KC_TWO(T, hypot) __KC_TWO(T, atan2)                       \
    __KC_TWO(T, fmod) __KC_TWO(T, remainder) __KC_TWO(T, copysign) __KC_TWO(T, nextafter)          \
    __KC_TWO(T, fmin) __KC_TWO(T, fmax) __KC_TWO(T, fdim)                                          \
    __KC_BY_INT(T, ldexp) __KC_BY_INT(T, pown) __KC_BY_INT(T, rootn)                               \
    __KC_UNARY(int, ilogb, T, x != x ? FP_ILOGBNAN : __maths_ilogb(x))                             \
    __KC_UNARY(T, nan, U, __maths_from_bits(__maths_bits((T)NAN) | x))                             \
    __KC_UNARY(T, tanpi, T, sinpi(x) / cospi(x))                                                   \
    __KC_UNARY(T, asinpi, T, asin(x) / (T)M_PI)                                                    \
    __KC_UNARY(T, acospi, T, acos(x) / (T)M_PI)                                                    \
    __KC_UNARY(T, atanpi, T, atan(x) / (T)M_PI)                                                    \
    __KC_BINARY(T, atan2pi, T, T, atan2(x, y) / (T)M_PI)                                           \
    __KC_BINARY(T, maxmag, T, T, fabs(x) > fabs(y) ? x : fabs(y) > fabs(x) ? y : fmax(x, y))       \
    __KC_BINARY(T, minmag, T, T, fabs(x) < fabs(y) ? x : fabs(y) < fabs(x) ? y : fmin(x, y))       \
    __KC_TERNARY(fma, T, __maths_fma(x, y, z))                                                     \
    __KC_TERNARY(mad, T, x * y + z)                                                                \
    __KC_UNARY(T, degrees, T, x * (T)(180 / M_PI))                                                 \
    __KC_UNARY(T, radians, T, x * (T)(M_PI / 180))                                                 \
    __KC_UNARY(T, sign, T, x > 0 ? 1 : x < 0 ? -1 : x == 0 ? x : 0)                                \
    __KC_BINARY(T, step, T, T, y < x ? 0 : 1)                                                      \
    __KC_TERNARY(mix, T, x + (y - x) * z)                                                          \
    __KC_IS(T, __smooth, (T x), x * x * (3 - 2 * x))                                               \
    __KC_TERNARY(smoothstep, T, __smooth(clamp((z - x) / (y - x), (T)0, (T)1)))                    \
    __KC_VECTORS(__KC_MIXED, T)
__KC_REALS(__KC_FUNCTIONS, )

/* The fast forms are as exact as the rest. */
#define __KC_FAST_ONE(prefix, name) __KC_UNARY(float, prefix##name, float, name(x))
#define __KC_FAST(prefix)                                                                    \
    __KC_FAST_ONE(prefix, sin) __KC_FAST_ONE(prefix, cos) __KC_FAST_ONE(prefix, tan)         \
    __KC_FAST_ONE(prefix, exp) __KC_FAST_ONE(prefix, exp2) __KC_FAST_ONE(prefix, exp10)      \
    __KC_FAST_ONE(prefix, log) __KC_FAST_ONE(prefix, log2) __KC_FAST_ONE(prefix, log10)      \
    __KC_FAST_ONE(prefix, sqrt) __KC_FAST_ONE(prefix, rsqrt)                                 \
    __KC_UNARY(float, prefix##recip, float, 1 / x)                                           \
    __KC_BINARY(float, prefix##divide, float, float, x / y)                                  \
    __KC_BINARY(float, prefix##powr, float, float, powr(x, y))
__KC_FAST(native_) __KC_FAST(half_)

/* ---- Functions that store a second result ---- */

#define __KC_SECOND(n, T, space)                                                                  \
    __KC_IS(T##n, sincos, (T##n x, space T##n *to), *to = cos(x), sin(x))                         \
    __KC_IS(T##n, fract, (T##n x, space T##n *to), *to = floor(x), __fract(x))                    \
    __KC_IS(T##n, modf, (T##n x, space T##n *to), *to = trunc(x), __fraction(x))                  \
    __KC_IS(T##n, frexp, (T##n x, space int##n *to), *to = __exponent(x), __significand(x))       \
    __KC_IS(T##n, lgamma_r, (T##n x, space int##n *to), *to = __gamma_sign(x), lgamma(x))         \
    __KC_IS(T##n, remquo, (T##n x, T##n y, space int##n *to), *to = __quotient(x, y), remainder(x, y))
#define __KC_SECOND_IN(space, T) __KC_WIDTHS(__KC_SECOND, T, space)
#define __KC_PART(result, name, T) __KC_UNARY(result, __##name, T, __maths_##name(x))
#define __KC_SECONDS(T, ...)                                                      \
    __KC_PART(T, fract, T) __KC_PART(T, fraction, T) __KC_PART(T, significand, T) \
    __KC_PART(int, exponent, T) __KC_PART(int, gamma_sign, T)                     \
    __KC_BINARY(int, __quotient, T, T, __maths_quotient(x, y))                    \
    __KC_WRITABLE(__KC_SECOND_IN, T)
__KC_REALS(__KC_SECONDS, )

/* ---- Tests, which give 1 for a scalar and all ones for a lane, as the operators do ---- */

#define __KC_RELATION(n, T, R, name, ...) __KC_IS(R##n, name, (T##n x, T##n y), __VA_ARGS__)
#define __KC_TESTS(n, T, S, R, least)                                                            \
    __KC_RELATION(n, T, R, isequal, x == y) __KC_RELATION(n, T, R, isnotequal, x != y)           \
    __KC_RELATION(n, T, R, isless, x < y) __KC_RELATION(n, T, R, islessequal, x <= y)            \
    __KC_RELATION(n, T, R, isgreater, x > y) __KC_RELATION(n, T, R, isgreaterequal, x >= y)      \
    __KC_RELATION(n, T, R, islessgreater, (x < y) | (x > y))                                     \
    __KC_RELATION(n, T, R, isordered, (x == x) & (y == y))                                       \
    __KC_RELATION(n, T, R, isunordered, (x != x) | (y != y))                                     \
    __KC_IS(R##n, isnan, (T##n x), x != x)                                                       \
    __KC_IS(R##n, isinf, (T##n x), fabs(x) == (T)INFINITY)                                       \
    __KC_IS(R##n, isfinite, (T##n x), fabs(x) < (T)INFINITY)                                     \
    __KC_IS(R##n, isnormal, (T##n x), isfinite(x) & (fabs(x) >= least))                          \
    __KC_IS(R##n, signbit, (T##n x), __builtin_astype(x, S##n) < 0)
__KC_WIDTHS(__KC_TESTS, float, int, int, FLT_MIN)
__KC_TESTS(, double, long, int, DBL_MIN)
__KC_VECTORS(__KC_TESTS, double, long, long, DBL_MIN)

/* ---- Geometry ---- */

/* The exact forms scale by a power of two first, so that no square overflows or vanishes. */
#define __KC_GEOMETRY(n, T, products, largest)                                                   \
    __KC_IS(T, dot, (T##n x, T##n y), products)                                                  \
    __KC_IS(T, __largest, (T##n x), largest)                                                     \
    __KC_IS(T, fast_length, (T##n x), sqrt(dot(x, x)))                                           \
    __KC_IS(T, fast_distance, (T##n x, T##n y), fast_length(x - y))                              \
    __KC_IS(T##n, fast_normalize, (T##n x), dot(x, x) == 0 ? x : x * rsqrt(dot(x, x)))           \
    __KC_DEFINE T length(T##n x) {                                                               \
        int scale = __exponent(__largest(fabs(x)));                                              \
        return ldexp(fast_length(ldexp(x, -scale)), scale);                                      \
    }                                                                                            \
    __KC_IS(T, distance, (T##n x, T##n y), length(x - y))                                        \
    __KC_DEFINE T##n normalize(T##n x) {                                                         \
        T most = __largest(fabs(x));                                                             \
        if (isinf(most))                                                                         \
            return fast_normalize(fabs(x) == most ? sign(x) : 0 * x);                            \
        return fast_normalize(ldexp(x, -__exponent(most)));                                      \
    }
#define __KC_SPACES(T, ...)                                                                      \
    __KC_GEOMETRY(, T, x * y, x)                                                                 \
    __KC_GEOMETRY(2, T, x.x * y.x + x.y * y.y, fmax(x.x, x.y))                                   \
    __KC_GEOMETRY(3, T, dot(x.xy, y.xy) + x.z * y.z, fmax(__largest(x.xy), x.z))                 \
    __KC_GEOMETRY(4, T, dot(x.xyz, y.xyz) + x.w * y.w, fmax(__largest(x.xyz), x.w))              \
    __KC_IS(T##3, cross, (T##3 x, T##3 y), x.yzx * y.zxy - x.zxy * y.yzx)                        \
    __KC_IS(T##4, cross, (T##4 x, T##4 y), (T##4)(cross(x.xyz, y.xyz), 0))
__KC_REALS(__KC_SPACES, )
// clang-format on

#endif
