/* OpenCL C's functions of integers, and those that choose among the lanes or bits of any type. */
#ifndef KERNELCAST_OPENCL_INTEGERS_H
#define KERNELCAST_OPENCL_INTEGERS_H

#include "types.h"

/* ---- Any number ---- */

#define __KC_CLAMP(n, T) __KC_IS(T##n, clamp, (T##n x, T y, T z), clamp(x, (T##n)y, (T##n)z))

/* The language's own ?: tests a scalar for zero and a lane for its top bit, as select must. */
#define __KC_CHOICES(n, T, S, U)                                                          \
    __KC_IS(T##n, select, (T##n x, T##n y, S##n z), z ? y : x)                            \
    __KC_IS(T##n, select, (T##n x, T##n y, U##n z), __builtin_astype(z, S##n) ? y : x)    \
    __KC_DEFINE T##n bitselect(T##n x, T##n y, T##n z) {                                  \
        U##n a = __builtin_astype(x, U##n), b = __builtin_astype(y, U##n);                \
        return __builtin_astype((U##n)(a ^ ((a ^ b) & __builtin_astype(z, U##n))), T##n); \
    }

#define __KC_SHUFFLE(n, m, T, U)                                        \
    __KC_BY_LANES(n, T, shuffle, (T##m x, U##n lanes), x[lanes[i] % m]) \
    __KC_BY_LANES(n, T, shuffle2, (T##m x, T##m y, U##n lanes),         \
                  (lanes[i] & m ? y : x)[lanes[i] % m])
#define __KC_SHUFFLES(...)       \
    __KC_SHUFFLE(2, __VA_ARGS__) \
    __KC_SHUFFLE(4, __VA_ARGS__) __KC_SHUFFLE(8, __VA_ARGS__) __KC_SHUFFLE(16, __VA_ARGS__)

// clang-format off
#define __KC_FOR_NUMBER(T, S, U, ...)                                                           \
    __KC_BINARY(T, min, T, T, y < x ? y : x) __KC_VECTORS(__KC_SPREAD, min, T, T)               \
    __KC_BINARY(T, max, T, T, x < y ? y : x) __KC_VECTORS(__KC_SPREAD, max, T, T)               \
    __KC_TERNARY(clamp, T, x >= y ? min(x, z) : min(y, z)) __KC_VECTORS(__KC_CLAMP, T)          \
    __KC_WIDTHS(__KC_CHOICES, T, S, U)                                                          \
    __KC_SHUFFLES(2, T, U) __KC_SHUFFLES(4, T, U) __KC_SHUFFLES(8, T, U) __KC_SHUFFLES(16, T, U)
__KC_NUMBERS(__KC_FOR_NUMBER, )

/* ---- Integers ---- */

#define __KC_HIGH(T, name)                      \
    __KC_OPCODE T __kc_mul_high__##name(T, T);  \
    __KC_BINARY(T, mul_hi, T, T, __kc_mul_high__##name(x, y))
__KC_HIGH(char, i8) __KC_HIGH(short, i16) __KC_HIGH(int, i32) __KC_HIGH(long, i64)
__KC_HIGH(uchar, u8) __KC_HIGH(ushort, u16) __KC_HIGH(uint, u32) __KC_HIGH(ulong, u64)

#define __KC_BITS_IN(T) (int)(8 * sizeof(T))

/* A sum in two words fits in one if the high word is only the low one's sign. */
#define __KC_FOR_INTEGER(T, S, U, ...)                                                          \
    __KC_BINARY(U, abs_diff, T, T, (U)max(x, y) - (U)min(x, y))                                 \
    __KC_UNARY(U, abs, T, abs_diff(x, (T)0))                                                    \
    __KC_BINARY(T, hadd, T, T, (x & y) + ((x ^ y) >> 1))                                        \
    __KC_BINARY(T, rhadd, T, T, (x | y) - ((x ^ y) >> 1))                                       \
    __KC_BINARY(T, add_sat, T, T, y + (y < 0 ? max(x, (T)(__KC_LEAST(T) - y))                   \
                                             : min(x, (T)(__KC_GREATEST(T) - y))))              \
    __KC_BINARY(T, sub_sat, T, T, (y < 0 ? min(x, (T)(__KC_GREATEST(T) + y))                    \
                                         : max(x, (T)(__KC_LEAST(T) + y))) - y)                 \
    __KC_UNARY(T, clz, T, __builtin_clzg((U)x, __KC_BITS_IN(T)))                                \
    __KC_UNARY(T, popcount, T, __builtin_popcountg((U)x))                                       \
    __KC_BINARY(T, rotate, T, T, (U)x << (y & (__KC_BITS_IN(T) - 1)) |                          \
                                 (U)x >> (-(U)y & (__KC_BITS_IN(T) - 1)))                       \
    __KC_TERNARY(mad_hi, T, (U)mul_hi(x, y) + (U)z)                                             \
    __KC_DEFINE T __saturated_sum(T x, T y, T z) {                                              \
        U low = (ulong)x * y + z;                                                               \
        T high = (U)mul_hi(x, y) + (low < (U)z) - (z < 0);                                      \
        return high == -((T)low < 0) ? low : high < 0 ? __KC_LEAST(T) : __KC_GREATEST(T);       \
    }                                                                                           \
    __KC_TERNARY(mad_sat, T, __saturated_sum(x, y, z))
__KC_INTEGERS(__KC_FOR_INTEGER, )

#define __KC_UPSAMPLE(result, T, U)                                                \
    __KC_BINARY(result, upsample, T, U, (ulong)x << __KC_BITS_IN(T) | y)           \
    __KC_BINARY(u##result, upsample, U, U, (ulong)x << __KC_BITS_IN(T) | y)
__KC_UPSAMPLE(short, char, uchar) __KC_UPSAMPLE(int, short, ushort) __KC_UPSAMPLE(long, int, uint)

#define __KC_24(T) __KC_BINARY(T, mul24, T, T, (uint)x * y) __KC_TERNARY(mad24, T, (uint)x * y + z)
__KC_24(int) __KC_24(uint)

#define __KC_VOTE(n, name, T, sign)             \
    __KC_DEFINE int name(T##n x) {              \
        T bits = x[0];                          \
        __KC_EACH_LANE(n) bits sign x[i];       \
        return bits < 0;                        \
    }
#define __KC_VOTES(T)                                                 \
    __KC_IS(int, any, (T x), x < 0) __KC_VECTORS(__KC_VOTE, any, T, |=) \
    __KC_IS(int, all, (T x), x < 0) __KC_VECTORS(__KC_VOTE, all, T, &=)
__KC_VOTES(char) __KC_VOTES(short) __KC_VOTES(int) __KC_VOTES(long)
// clang-format on

#endif
