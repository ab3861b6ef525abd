/* Arithmetic and conversions in each of the four roundings, and the bits of floats.
 *
 * The opcodes round to nearest. For another direction, each function finds which side of that
 * result the exact one lies on. Products are compared between significands, where nothing can
 * underflow. */
#ifndef KERNELCAST_DEVICE_ROUNDING_H
#define KERNELCAST_DEVICE_ROUNDING_H

#include "maths.h"

namespace __kernelcast {

template <class _Real, class _Error>
__KC_DEVICE _Real directed(_Real near, _Error error, rounding mode) {
    return __maths_from_bits(redirect(__maths_bits(near), error, mode));
}

/* Sums round down as their negatives round up, which gives an exact zero its sign. */
template <class _Real> __KC_DEVICE _Real add(_Real x, _Real y, rounding mode) {
    if (mode == downwards)
        x = -x, y = -y;
    _Real sum = x + y;
    sum = directed(sum, sum_error(x, y, sum), mode == downwards ? upwards : mode);
    return mode == downwards ? -sum : sum;
}

template <class _Real> __KC_DEVICE _Real multiply(_Real x, _Real y, rounding mode) {
    _Real product = x * y,
          scaled = __maths_ldexp(product, -__maths_exponent(x) - __maths_exponent(y));
    return directed(product, __maths_fma(__maths_significand(x), __maths_significand(y), -scaled),
                    mode);
}

template <class _Real> __KC_DEVICE _Real divide(_Real x, _Real y, rounding mode) {
    _Real quotient = x / y,
          scaled = __maths_ldexp(quotient, __maths_exponent(y) - __maths_exponent(x));
    _Real left = __maths_fma(-scaled, __maths_significand(y), __maths_significand(x));
    return directed(quotient, y < 0 ? -left : left, mode);
}

template <class _Real> __KC_DEVICE _Real square_root(_Real x, rounding mode) {
    _Real root = __maths_sqrt(x), part = __maths_significand(root);
    return directed(root, __maths_fma(-part, part, __maths_ldexp(x, -2 * __maths_exponent(root))),
                    mode);
}

/* Boldo and Muller's error of a fused multiply-add. An addend that is far from the product in size
 * decides the sign alone, or is decided by it. */
template <class _Real> __KC_DEVICE _Real fused_error(_Real x, _Real y, _Real z, _Real result) {
    const _Real tiny = (_Real)(sizeof z == sizeof(float) ? 0x1p-60 : 0x1p-120);
    if (x == 0 || y == 0 || !__maths_isfinite(x) || !__maths_isfinite(y) || !__maths_isfinite(z))
        return 0;
    int scale = -__maths_exponent(x) - __maths_exponent(y);
    _Real a = __maths_significand(x), b = __maths_significand(y), c = __maths_ldexp(z, scale);
    _Real high = a * b, low = __maths_fma(a, b, -high);
    if (__maths_fabs(c) > 1 / tiny)
        return high;
    if (z != 0 && __maths_fabs(c) < tiny)
        c = __maths_copysign(tiny, z);
    _Real tail = c + low, head = high + tail;
    return head - __maths_ldexp(result, scale) + sum_error(high, tail, head) +
           sum_error(c, low, tail);
}

template <class _Real> __KC_DEVICE _Real fuse(_Real x, _Real y, _Real z, rounding mode) {
    if (mode == downwards)
        x = -x, z = -z;
    _Real sum = __maths_fma(x, y, z);
    sum = directed(sum, fused_error(x, y, z, sum), mode == downwards ? upwards : mode);
    return mode == downwards ? -sum : sum;
}

} // namespace __kernelcast

#define __KC_ARITHMETIC(suffix, mode, real, letter, fused)          \
    __KC_DEVICE real __##letter##add_##suffix(real x, real y) {     \
        return __kernelcast::add(x, y, mode);                       \
    }                                                               \
    __KC_DEVICE real __##letter##sub_##suffix(real x, real y) {     \
        return __kernelcast::add(x, -y, mode);                      \
    }                                                               \
    __KC_DEVICE real __##letter##mul_##suffix(real x, real y) {     \
        return __kernelcast::multiply(x, y, mode);                  \
    }                                                               \
    __KC_DEVICE real __##letter##div_##suffix(real x, real y) {     \
        return __kernelcast::divide(x, y, mode);                    \
    }                                                               \
    __KC_DEVICE real __##letter##rcp_##suffix(real x) {             \
        return __kernelcast::divide((real)1, x, mode);              \
    }                                                               \
    __KC_DEVICE real __##letter##sqrt_##suffix(real x) {            \
        return __kernelcast::square_root(x, mode);                  \
    }                                                               \
    __KC_DEVICE real __##fused##_##suffix(real x, real y, real z) { \
        return __kernelcast::fuse(x, y, z, mode);                   \
    }
__KC_EACH_ROUNDING(__KC_ARITHMETIC, float, f, fmaf)
__KC_EACH_ROUNDING(__KC_ARITHMETIC, double, d, fma)
#undef __KC_ARITHMETIC

__KC_DEVICE float __frsqrt_rn(float x) {
    return (float)__maths_rsqrt((double)x);
}

#define __KC_CONVERSIONS(suffix, mode, real, name, integer)                                       \
    __KC_DEVICE integer __##real##2##name##_##suffix(real x) {                                    \
        return __kernelcast::to_integer<integer>(x, mode);                                        \
    }                                                                                             \
    __KC_DEVICE real __##name##2##real##_##suffix(integer x) {                                    \
        return __kernelcast::directed((real)x, __kernelcast::conversion_error(x, (real)x), mode); \
    }
#define __KC_ALL_CONVERSIONS(suffix, mode, real)         \
    __KC_CONVERSIONS(suffix, mode, real, int, int)       \
    __KC_CONVERSIONS(suffix, mode, real, uint, unsigned) \
    __KC_CONVERSIONS(suffix, mode, real, ll, long long)  \
    __KC_CONVERSIONS(suffix, mode, real, ull, unsigned long long)
#define __KC_NARROWING(suffix, mode, ...)                            \
    __KC_DEVICE float __double2float_##suffix(double x) {            \
        return __kernelcast::directed((float)x, x - (float)x, mode); \
    }
__KC_EACH_ROUNDING(__KC_ALL_CONVERSIONS, float)
__KC_EACH_ROUNDING(__KC_ALL_CONVERSIONS, double)
__KC_EACH_ROUNDING(__KC_NARROWING, )
#undef __KC_CONVERSIONS
#undef __KC_ALL_CONVERSIONS
#undef __KC_NARROWING

#define __KC_SAME_BITS(real, name, integer)            \
    __KC_DEVICE integer __##real##_as_##name(real x) { \
        return __builtin_bit_cast(integer, x);         \
    }                                                  \
    __KC_DEVICE real __##name##_as_##real(integer x) { \
        return __builtin_bit_cast(real, x);            \
    }
__KC_SAME_BITS(float, int, int)
__KC_SAME_BITS(float, uint, unsigned)
__KC_SAME_BITS(double, longlong, long long)
#undef __KC_SAME_BITS

__KC_DEVICE int __double2hiint(double x) {
    return (int)(__maths_bits(x) >> 32);
}
__KC_DEVICE int __double2loint(double x) {
    return (int)__maths_bits(x);
}
__KC_DEVICE double __hiloint2double(int high, int low) {
    return __maths_from_bits((unsigned long)high << 32 | (unsigned)low);
}

#endif
