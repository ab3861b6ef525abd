/* OpenCL C's convert_TYPE and as_TYPE, and the rounding of a number to a half's bits. */
#ifndef KERNELCAST_OPENCL_CONVERSIONS_H
#define KERNELCAST_OPENCL_CONVERSIONS_H

#include "maths.h"

enum { __nearest, __towards_zero, __upwards, __downwards };

/* Calls X with each suffix, its rounding, and the other arguments. */
#define __KC_ROUNDINGS(X, plain, ...)    \
    X(, plain, __VA_ARGS__)              \
    X(_rte, __nearest, __VA_ARGS__)      \
    X(_rtz, __towards_zero, __VA_ARGS__) \
    X(_rtp, __upwards, __VA_ARGS__)      \
    X(_rtn, __downwards, __VA_ARGS__)

/* What to add to the bits of a float that is next to an exact value or equal to it, to round that
 * value in a direction. `error` has the sign of the exact value less the float. */
__KC_DEFINE int __correction(bool negative, int error, int mode) {
    int growth = negative ? -error : error;
    if (mode == __nearest)
        return 0;
    return mode == (negative ? __downwards : __upwards) ? growth > 0 : -(growth < 0);
}

#define __KC_COMPARE(x, y) ((x > y) - (x < y))

// clang-format off
/* ---- Scalars. Each __to_TYPE takes the number, whether to saturate, and a rounding. ---- */

#define __KC_WHOLE(T, ...)                                                                      \
    __KC_IS(T, __whole, (T x, int mode),                                                        \
            mode == __nearest ? rint(x) : mode == __upwards ? ceil(x) : mode == __downwards ? floor(x) : trunc(x))
__KC_REALS(__KC_WHOLE, )

#define __KC_INTEGER_TO_INTEGER(From, To)                                                       \
    __KC_IS(To, __to_##To, (From x, bool saturate, int mode),                                   \
            !saturate ? x                                                                       \
            : x < 0   ? (To)max((long)x, (long)__KC_LEAST(To))                                  \
                      : (To)min((ulong)x, (ulong)__KC_GREATEST(To)))
#define __KC_REAL_TO_INTEGER(From, To)                                                          \
    __KC_DEFINE To __to_##To(From x, bool saturate, int mode) {                                 \
        x = __whole(x, mode);                                                                   \
        if (saturate && !(x > (From)__KC_LEAST(To) && x < (From)__KC_GREATEST(To)))             \
            return x > 0 ? __KC_GREATEST(To) : x < 0 ? __KC_LEAST(To) : 0;                      \
        return (To)x;                                                                           \
    }
#define __KC_TO_REAL(From, To, error)                                                           \
    __KC_DEFINE To __to_##To(From x, bool saturate, int mode) {                                 \
        To near = (To)x;                                                                        \
        return __maths_from_bits(__maths_bits(near) + __correction(x < 0, error, mode));        \
    }
#define __KC_INTEGER_TO_REAL(From, To) \
    __KC_TO_REAL(From, To, near >= 2 * (To)(__KC_GREATEST(From) / 2 + 1) ? -1 : __KC_COMPARE(x, (From)near))
#define __KC_REAL_TO_REAL(From, To) __KC_TO_REAL(From, To, __KC_COMPARE(x, near))

/* A macro cannot expand itself, so the inner loop over types has lists of its own. */
#define __KC_FROM_INTEGERS(X, ...)                                                              \
    X(char, __VA_ARGS__) X(short, __VA_ARGS__) X(int, __VA_ARGS__) X(long, __VA_ARGS__)         \
    X(uchar, __VA_ARGS__) X(ushort, __VA_ARGS__) X(uint, __VA_ARGS__) X(ulong, __VA_ARGS__)
#define __KC_FROM_REALS(X, ...) X(float, __VA_ARGS__) X(double, __VA_ARGS__)
#define __KC_FROM_NUMBERS(...) __KC_FROM_INTEGERS(__VA_ARGS__) __KC_FROM_REALS(__VA_ARGS__)

#define __KC_SCALARS(To, S, U, kind) \
    __KC_FROM_INTEGERS(__KC_INTEGER_TO_##kind, To) __KC_FROM_REALS(__KC_REAL_TO_##kind, To)
__KC_INTEGERS(__KC_SCALARS, INTEGER)
__KC_REALS(__KC_SCALARS, REAL)

/* ---- Vectors, and the names ---- */

#define __KC_LIFTED(From, n, To) \
    __KC_BY_LANES(n, To, __to_##To##n, (From##n x, bool saturate, int mode), __to_##To(x[i], saturate, mode))
#define __KC_ALL_LIFTED(n, To) __KC_FROM_NUMBERS(__KC_LIFTED, n, To)
#define __KC_NAMED(From, n, To, name, ...) __KC_IS(To##n, name, (From##n x), __to_##To##n(x, __VA_ARGS__))
#define __KC_ALL_NAMED(suffix, mode, n, To, sat, saturate) \
    __KC_FROM_NUMBERS(__KC_NAMED, n, To, convert_##To##n##sat##suffix, saturate, mode)
#define __KC_NAMES(n, To, plain, ...) __KC_ROUNDINGS(__KC_ALL_NAMED, plain, n, To, __VA_ARGS__)
#define __KC_CONVERSIONS(To, S, U, plain) \
    __KC_VECTORS(__KC_ALL_LIFTED, To) __KC_WIDTHS(__KC_NAMES, To, plain, , false)
#define __KC_SATURATED(To, ...) __KC_WIDTHS(__KC_NAMES, To, __towards_zero, _sat, true)
__KC_INTEGERS(__KC_CONVERSIONS, __towards_zero)
__KC_INTEGERS(__KC_SATURATED, )
__KC_REALS(__KC_CONVERSIONS, __nearest)

/* ---- Halves ---- */

__KC_OPCODE ushort __kc_to_f16(float);
__KC_OPCODE float __kc_from_f16(ushort);

__KC_DEFINE ushort __to_half(float x, int mode) {
    ushort bits = __kc_to_f16(x);
    return bits + __correction(signbit(x), __KC_COMPARE(x, __kc_from_f16(bits)), mode);
}

/* The float's last bit remembers whether anything was lost, so that the two roundings act as one. */
__KC_DEFINE ushort __to_half(double x, int mode) {
    float cut = convert_float_rtz(x);
    return __to_half(__maths_from_bits(__maths_bits(cut) | (cut != x)), mode);
}

/* ---- The same bits ---- */

#define as_char(...) __builtin_astype((__VA_ARGS__), char)
#define as_char2(...) __builtin_astype((__VA_ARGS__), char2)
#define as_char3(...) __builtin_astype((__VA_ARGS__), char3)
#define as_char4(...) __builtin_astype((__VA_ARGS__), char4)
#define as_char8(...) __builtin_astype((__VA_ARGS__), char8)
#define as_char16(...) __builtin_astype((__VA_ARGS__), char16)
#define as_uchar(...) __builtin_astype((__VA_ARGS__), uchar)
#define as_uchar2(...) __builtin_astype((__VA_ARGS__), uchar2)
#define as_uchar3(...) __builtin_astype((__VA_ARGS__), uchar3)
#define as_uchar4(...) __builtin_astype((__VA_ARGS__), uchar4)
#define as_uchar8(...) __builtin_astype((__VA_ARGS__), uchar8)
#define as_uchar16(...) __builtin_astype((__VA_ARGS__), uchar16)
#define as_short(...) __builtin_astype((__VA_ARGS__), short)
#define as_short2(...) __builtin_astype((__VA_ARGS__), short2)
#define as_short3(...) __builtin_astype((__VA_ARGS__), short3)
#define as_short4(...) __builtin_astype((__VA_ARGS__), short4)
#define as_short8(...) __builtin_astype((__VA_ARGS__), short8)
#define as_short16(...) __builtin_astype((__VA_ARGS__), short16)
#define as_ushort(...) __builtin_astype((__VA_ARGS__), ushort)
#define as_ushort2(...) __builtin_astype((__VA_ARGS__), ushort2)
#define as_ushort3(...) __builtin_astype((__VA_ARGS__), ushort3)
#define as_ushort4(...) __builtin_astype((__VA_ARGS__), ushort4)
#define as_ushort8(...) __builtin_astype((__VA_ARGS__), ushort8)
#define as_ushort16(...) __builtin_astype((__VA_ARGS__), ushort16)
#define as_int(...) __builtin_astype((__VA_ARGS__), int)
#define as_int2(...) __builtin_astype((__VA_ARGS__), int2)
#define as_int3(...) __builtin_astype((__VA_ARGS__), int3)
#define as_int4(...) __builtin_astype((__VA_ARGS__), int4)
#define as_int8(...) __builtin_astype((__VA_ARGS__), int8)
#define as_int16(...) __builtin_astype((__VA_ARGS__), int16)
#define as_uint(...) __builtin_astype((__VA_ARGS__), uint)
#define as_uint2(...) __builtin_astype((__VA_ARGS__), uint2)
#define as_uint3(...) __builtin_astype((__VA_ARGS__), uint3)
#define as_uint4(...) __builtin_astype((__VA_ARGS__), uint4)
#define as_uint8(...) __builtin_astype((__VA_ARGS__), uint8)
#define as_uint16(...) __builtin_astype((__VA_ARGS__), uint16)
#define as_long(...) __builtin_astype((__VA_ARGS__), long)
#define as_long2(...) __builtin_astype((__VA_ARGS__), long2)
#define as_long3(...) __builtin_astype((__VA_ARGS__), long3)
#define as_long4(...) __builtin_astype((__VA_ARGS__), long4)
#define as_long8(...) __builtin_astype((__VA_ARGS__), long8)
#define as_long16(...) __builtin_astype((__VA_ARGS__), long16)
#define as_ulong(...) __builtin_astype((__VA_ARGS__), ulong)
#define as_ulong2(...) __builtin_astype((__VA_ARGS__), ulong2)
#define as_ulong3(...) __builtin_astype((__VA_ARGS__), ulong3)
#define as_ulong4(...) __builtin_astype((__VA_ARGS__), ulong4)
#define as_ulong8(...) __builtin_astype((__VA_ARGS__), ulong8)
#define as_ulong16(...) __builtin_astype((__VA_ARGS__), ulong16)
#define as_float(...) __builtin_astype((__VA_ARGS__), float)
#define as_float2(...) __builtin_astype((__VA_ARGS__), float2)
#define as_float3(...) __builtin_astype((__VA_ARGS__), float3)
#define as_float4(...) __builtin_astype((__VA_ARGS__), float4)
#define as_float8(...) __builtin_astype((__VA_ARGS__), float8)
#define as_float16(...) __builtin_astype((__VA_ARGS__), float16)
#define as_double(...) __builtin_astype((__VA_ARGS__), double)
#define as_double2(...) __builtin_astype((__VA_ARGS__), double2)
#define as_double3(...) __builtin_astype((__VA_ARGS__), double3)
#define as_double4(...) __builtin_astype((__VA_ARGS__), double4)
#define as_double8(...) __builtin_astype((__VA_ARGS__), double8)
#define as_double16(...) __builtin_astype((__VA_ARGS__), double16)
#define as_size_t(...) __builtin_astype((__VA_ARGS__), size_t)
#define as_ptrdiff_t(...) __builtin_astype((__VA_ARGS__), ptrdiff_t)
#define as_intptr_t(...) __builtin_astype((__VA_ARGS__), intptr_t)
#define as_uintptr_t(...) __builtin_astype((__VA_ARGS__), uintptr_t)
// clang-format on

#endif
