/* The maths that CUDA and OpenCL C share, as overloads named __maths_NAME. It is valid in both
 * languages, and includes itself once for each floating type.
 *
 * The includer defines __KC_MATHS, to begin a definition, and __KC_OPCODE, to declare an opcode. */
#ifndef __KC_REAL

#define __KC_REAL float
#define __KC_BITS unsigned
#define __KC_TYPED(opcode) __kc_##opcode##__f32
#define __KC_BUILTIN(name) __builtin_##name##f
#define __KC_FRACTION 23
#define __KC_BIAS 127
#include "maths_core.h"

#define __KC_REAL double
#define __KC_BITS unsigned long
#define __KC_TYPED(opcode) __kc_##opcode##__f64
#define __KC_BUILTIN(name) __builtin_##name
#define __KC_FRACTION 52
#define __KC_BIAS 1023
#include "maths_core.h"

#else

/* ---- What LLVM knows, and so can simplify ---- */

#define __KC_ONE(name)                                 \
    __KC_MATHS __KC_REAL __maths_##name(__KC_REAL x) { \
        return __KC_BUILTIN(name)(x);                  \
    }
#define __KC_TWO(name)                                              \
    __KC_MATHS __KC_REAL __maths_##name(__KC_REAL x, __KC_REAL y) { \
        return __KC_BUILTIN(name)(x, y);                            \
    }
// clang-format off
__KC_ONE(fabs) __KC_ONE(sqrt) __KC_ONE(floor) __KC_ONE(ceil) __KC_ONE(trunc) __KC_ONE(rint)
__KC_TWO(fmin) __KC_TWO(fmax) __KC_TWO(copysign);
// clang-format on
#undef __KC_ONE
#undef __KC_TWO

__KC_MATHS __KC_REAL __maths_fma(__KC_REAL x, __KC_REAL y, __KC_REAL z) {
    return __KC_BUILTIN(fma)(x, y, z);
}

/* ---- Opcodes ---- */

#define __KC_ONE(name)                                 \
    __KC_OPCODE __KC_REAL __KC_TYPED(name)(__KC_REAL); \
    __KC_MATHS __KC_REAL __maths_##name(__KC_REAL x) { \
        return __KC_TYPED(name)(x);                    \
    }
#define __KC_TWO(name)                                              \
    __KC_OPCODE __KC_REAL __KC_TYPED(name)(__KC_REAL, __KC_REAL);   \
    __KC_MATHS __KC_REAL __maths_##name(__KC_REAL x, __KC_REAL y) { \
        return __KC_TYPED(name)(x, y);                              \
    }
// clang-format off
__KC_ONE(exp) __KC_ONE(exp2) __KC_ONE(exp10) __KC_ONE(expm1)
__KC_ONE(log) __KC_ONE(log2) __KC_ONE(log10) __KC_ONE(log1p)
__KC_ONE(sin) __KC_ONE(cos) __KC_ONE(tan) __KC_ONE(asin) __KC_ONE(acos) __KC_ONE(atan)
__KC_ONE(sinh) __KC_ONE(cosh) __KC_ONE(tanh) __KC_ONE(asinh) __KC_ONE(acosh) __KC_ONE(atanh)
__KC_ONE(erf) __KC_ONE(erfc) __KC_ONE(tgamma) __KC_ONE(lgamma)
__KC_ONE(cbrt) __KC_ONE(rsqrt) __KC_ONE(round)
__KC_TWO(hypot) __KC_TWO(atan2) __KC_TWO(fmod) __KC_TWO(remainder);
// clang-format on
#undef __KC_ONE
#undef __KC_TWO

__KC_OPCODE __KC_REAL __KC_TYPED(pow)(__KC_REAL, __KC_REAL);

/* Programs often square by pow, and the test is then folded away. */
__KC_MATHS __KC_REAL __maths_pow(__KC_REAL x, __KC_REAL y) {
    return y == 2 ? x * x : __KC_TYPED(pow)(x, y);
}

/* ---- The parts of a number ---- */

__KC_MATHS __KC_BITS __maths_bits(__KC_REAL x) {
    union {
        __KC_REAL real;
        __KC_BITS bits;
    } both = {x};
    return both.bits;
}

__KC_MATHS __KC_REAL __maths_from_bits(__KC_BITS bits) {
    union {
        __KC_BITS bits;
        __KC_REAL real;
    } both = {bits};
    return both.real;
}

__KC_MATHS bool __maths_isnan(__KC_REAL x) {
    return x != x;
}
__KC_MATHS bool __maths_isinf(__KC_REAL x) {
    return __maths_fabs(x) == __KC_BUILTIN(inf)();
}
__KC_MATHS bool __maths_isfinite(__KC_REAL x) {
    return __maths_fabs(x) < __KC_BUILTIN(inf)();
}
__KC_MATHS bool __maths_signbit(__KC_REAL x) {
    return __maths_bits(x) >> (8 * sizeof x - 1);
}

/* 2 to a power in the normal range. */
#define __KC_POWER(n) __maths_from_bits((__KC_BITS)((n) + __KC_BIAS) << __KC_FRACTION)

__KC_MATHS bool __maths_isnormal(__KC_REAL x) {
    return __maths_isfinite(x) && __maths_fabs(x) >= __KC_POWER(1 - __KC_BIAS);
}

/* A step down stops short of the subnormals by a whole significand, so only the last one rounds. */
__KC_MATHS __KC_REAL __maths_ldexp(__KC_REAL x, int n) {
    const int least = 1 - __KC_BIAS, down = least + __KC_FRACTION + 1;
#pragma unroll
    for (int i = 0; i < 2; i++) {
        int step = n > __KC_BIAS ? __KC_BIAS : n < least ? down : 0;
        x *= __KC_POWER(step);
        n -= step;
    }
    return x * __KC_POWER(n > __KC_BIAS ? __KC_BIAS : n < least ? least : n);
}

/* What frexp stores. */
__KC_MATHS int __maths_exponent(__KC_REAL x) {
    if (x == 0 || !__maths_isfinite(x))
        return 0;
    int boost = __maths_isnormal(x) ? 0 : __KC_FRACTION;
    __KC_BITS bits = __maths_bits(__maths_fabs(x) * __KC_POWER(boost));
    return (int)(bits >> __KC_FRACTION) - __KC_BIAS + 1 - boost;
}

/* What frexp returns. */
__KC_MATHS __KC_REAL __maths_significand(__KC_REAL x) {
    return __maths_ldexp(x, -__maths_exponent(x));
}

/* What modf returns. */
__KC_MATHS __KC_REAL __maths_fraction(__KC_REAL x) {
    return __maths_copysign(__maths_isinf(x) ? 0 : x - __maths_trunc(x), x);
}

__KC_MATHS int __maths_ilogb(__KC_REAL x) {
    if (x == 0 || x != x)
        return -__INT_MAX__ - 1;
    return __maths_isinf(x) ? __INT_MAX__ : __maths_exponent(x) - 1;
}

__KC_MATHS __KC_REAL __maths_logb(__KC_REAL x) {
    if (!__maths_isfinite(x))
        return x * x;
    return x == 0 ? -__KC_BUILTIN(inf)() : (__KC_REAL)(__maths_exponent(x) - 1);
}

__KC_MATHS __KC_REAL __maths_nextafter(__KC_REAL x, __KC_REAL y) {
    if (!(x < y || x > y))
        return x == y ? y : x + y;
    if (x == 0)
        return __maths_copysign(__maths_from_bits((__KC_BITS)1), y);
    return __maths_from_bits((x < y) == (x > 0) ? __maths_bits(x) + 1 : __maths_bits(x) - 1);
}

/* ---- Functions that are made of others ---- */

__KC_MATHS __KC_REAL __maths_fdim(__KC_REAL x, __KC_REAL y) {
    return x <= y ? 0 : x - y;
}

/* What remquo stores: the sign and the low seven bits of the quotient that `remainder` uses. */
__KC_MATHS int __maths_quotient(__KC_REAL x, __KC_REAL y) {
    __KC_REAL unit = __maths_fabs(y), left = __maths_fmod(__maths_fabs(x), 128 * unit);
    __KC_REAL whole = __maths_rint(left / unit - __maths_remainder(left, unit) / unit);
    int low = whole == whole ? (int)whole & 127 : 0;
    return __maths_signbit(x) == __maths_signbit(y) ? low : -low;
}

/* The sine of pi x, after that many quarter turns. The reduction is exact. */
__KC_MATHS __KC_REAL __maths_turned_sine(__KC_REAL x, int quarters) {
    __KC_REAL turns = x / 2, within = x - 2 * __maths_trunc(turns);
    __KC_REAL nearest = __maths_rint(2 * within);
    __KC_REAL angle = (within - nearest / 2) * (__KC_REAL)3.14159265358979323846;
    quarters += nearest == nearest ? (int)nearest : 0;
    __KC_REAL value = quarters & 1 ? __maths_cos(angle) : __maths_sin(angle);
    return quarters & 2 ? 0 - value : value;
}

__KC_MATHS __KC_REAL __maths_sinpi(__KC_REAL x) {
    __KC_REAL value = __maths_turned_sine(x, 0);
    return value == 0 ? __maths_copysign(value, x) : value;
}

__KC_MATHS __KC_REAL __maths_cospi(__KC_REAL x) {
    return __maths_turned_sine(x, 1);
}

#undef __KC_POWER
#undef __KC_REAL
#undef __KC_BITS
#undef __KC_TYPED
#undef __KC_BUILTIN
#undef __KC_FRACTION
#undef __KC_BIAS
#endif
