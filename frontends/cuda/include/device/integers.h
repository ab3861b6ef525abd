/* The integer and bit intrinsics, and those that treat a word as two or four lanes. */
#ifndef KERNELCAST_DEVICE_INTEGERS_H
#define KERNELCAST_DEVICE_INTEGERS_H

#include "../vector_types.h"
#include "maths.h"

__KC_OPCODE long long __kc_mul_high__i64(long long, long long);
__KC_OPCODE unsigned long long __kc_mul_high__u64(unsigned long long, unsigned long long);

__KC_DEVICE int __clz(int x) {
    return __builtin_clzg((unsigned)x, 32);
}
__KC_DEVICE int __clzll(long long x) {
    return __builtin_clzg((unsigned long long)x, 64);
}
__KC_DEVICE int __ffs(int x) {
    return __builtin_ffs(x);
}
__KC_DEVICE int __ffsll(long long x) {
    return __builtin_ffsll(x);
}
__KC_DEVICE int __popc(unsigned x) {
    return __builtin_popcount(x);
}
__KC_DEVICE int __popcll(unsigned long long x) {
    return __builtin_popcountll(x);
}
__KC_DEVICE unsigned __brev(unsigned x) {
    return __builtin_bitreverse32(x);
}
__KC_DEVICE unsigned long long __brevll(unsigned long long x) {
    return __builtin_bitreverse64(x);
}

__KC_DEVICE unsigned __umul24(unsigned x, unsigned y) {
    return (x & 0xffffff) * (y & 0xffffff);
}
__KC_DEVICE int __mul24(int x, int y) {
    return (int)((unsigned)((int)((unsigned)x << 8) >> 8) *
                 (unsigned)((int)((unsigned)y << 8) >> 8));
}
__KC_DEVICE int __mulhi(int x, int y) {
    return (int)((long)x * y >> 32);
}
__KC_DEVICE unsigned __umulhi(unsigned x, unsigned y) {
    return (unsigned)((unsigned long)x * y >> 32);
}
__KC_DEVICE long long __mul64hi(long long x, long long y) {
    return __kc_mul_high__i64(x, y);
}
__KC_DEVICE unsigned long long __umul64hi(unsigned long long x, unsigned long long y) {
    return __kc_mul_high__u64(x, y);
}

#define __KC_MEANS(prefix, type)                                     \
    __KC_DEVICE type prefix##hadd(type x, type y) {                  \
        return (x & y) + ((x ^ y) >> 1);                             \
    }                                                                \
    __KC_DEVICE type prefix##rhadd(type x, type y) {                 \
        return (x | y) - ((x ^ y) >> 1);                             \
    }                                                                \
    __KC_DEVICE unsigned prefix##sad(type x, type y, unsigned sum) { \
        return sum + ((unsigned)max(x, y) - (unsigned)min(x, y));    \
    }
__KC_MEANS(__, int)
__KC_MEANS(__u, unsigned)
#undef __KC_MEANS

__KC_DEVICE unsigned __funnelshift_lc(unsigned low, unsigned high, unsigned by) {
    return (unsigned)(((unsigned long)high << 32 | low) << min(by, 32u) >> 32);
}
__KC_DEVICE unsigned __funnelshift_rc(unsigned low, unsigned high, unsigned by) {
    return (unsigned)(((unsigned long)high << 32 | low) >> min(by, 32u));
}
__KC_DEVICE unsigned __funnelshift_l(unsigned low, unsigned high, unsigned by) {
    return __funnelshift_lc(low, high, by % 32);
}
__KC_DEVICE unsigned __funnelshift_r(unsigned low, unsigned high, unsigned by) {
    return __funnelshift_rc(low, high, by % 32);
}

__KC_DEVICE unsigned __byte_perm(unsigned low, unsigned high, unsigned selectors) {
    unsigned long bytes = (unsigned long)high << 32 | low;
    unsigned result = 0;
#pragma unroll
    for (int i = 0; i < 4; i++)
        result |= (unsigned)(bytes >> 8 * (selectors >> 4 * i & 7) & 0xff) << 8 * i;
    return result;
}

/* The place of the nth set bit from `base`: upwards, or downwards if n is negative. */
__KC_DEVICE unsigned __fns(unsigned mask, unsigned base, int n) {
    if (n == 0)
        return mask >> base & 1 ? base : ~0u;
    int step = n > 0 ? 1 : -1;
    for (unsigned place = base; place < 32; place += step)
        if (mask >> place & 1 && (n -= step) == 0)
            return place;
    return ~0u;
}

/* ---- Lanes of a word ---- */

namespace __kernelcast {

template <class _Lane> __KC_DEVICE int part(unsigned word, unsigned index) {
    return (_Lane)(word >> 8 * sizeof(_Lane) * index);
}

template <class _Lane> __KC_DEVICE int saturated(int x) {
    return max(min(x, (int)greatest<_Lane>()), (int)(_Lane)~greatest<_Lane>());
}

/* The products of the lanes of x with the bytes of y from `first` on, added to `sum`. */
template <class _Lane, class _Byte>
__KC_DEVICE unsigned dot(unsigned x, unsigned y, unsigned first, unsigned sum) {
#pragma unroll
    for (unsigned i = 0; i < 4 / sizeof(_Lane); i++)
        sum += part<_Lane>(x, i) * part<_Byte>(y, first + i);
    return sum;
}

} // namespace __kernelcast

#define __KC_DOT(name, type, pair, quad, lane, byte, first)                         \
    __KC_DEVICE type name(type x, type y, type sum) {                               \
        return __kernelcast::dot<lane, byte>(x, y, first, sum);                     \
    }                                                                               \
    __KC_DEVICE type name(pair x, quad y, type sum) {                               \
        return name(__builtin_bit_cast(type, x), __builtin_bit_cast(type, y), sum); \
    }
__KC_DOT(__dp4a, int, char4, char4, signed char, signed char, 0)
__KC_DOT(__dp4a, unsigned, uchar4, uchar4, unsigned char, unsigned char, 0)
__KC_DOT(__dp2a_lo, int, short2, char4, short, signed char, 0)
__KC_DOT(__dp2a_lo, unsigned, ushort2, uchar4, unsigned short, unsigned char, 0)
__KC_DOT(__dp2a_hi, int, short2, char4, short, signed char, 2)
__KC_DOT(__dp2a_hi, unsigned, ushort2, uchar4, unsigned short, unsigned char, 2)
#undef __KC_DOT

/* `value` is an expression in the lanes a and b. A `spread` of 0 adds the values up. These are
 * templates so that clang does little for those that are not used. */
#define __KC_LANES(name, lane, spread, value, ...)                                                \
    template <class _Lane = lane> __KC_DEVICE unsigned name(unsigned x, unsigned y __VA_ARGS__) { \
        const unsigned bits = 8 * sizeof(_Lane);                                                  \
        unsigned result = 0;                                                                      \
        _Pragma("unroll") for (unsigned i = 0; i < 32 / bits; i++) {                              \
            int a = __kernelcast::part<_Lane>(x, i), b = __kernelcast::part<_Lane>(y, i);         \
            result += ((unsigned)(value) & ((1u << bits) - 1)) << spread * bits * i;              \
        }                                                                                         \
        return result;                                                                            \
    }
#define __KC_SIZES(name, sign, ...)                   \
    __KC_LANES(__v##name##2, sign short, __VA_ARGS__) \
    __KC_LANES(__v##name##4, sign char, __VA_ARGS__)
#define __KC_SIGNS(name, ...) \
    __KC_SIZES(name##s, signed, __VA_ARGS__) __KC_SIZES(name##u, unsigned, __VA_ARGS__)
#define __KC_COMPARISONS(how, name, test) how(cmp##name, 1, -(test), ) how(set##name, 1, test, )
#define __KC_SIGNLESS(name, ...) __KC_SIZES(name, signed, __VA_ARGS__)
// clang-format off
__KC_SIGNLESS(add, 1, a + b, )
__KC_SIGNLESS(sub, 1, a - b, )
__KC_SIGNLESS(abs, 1, abs(a - b), = 0)
__KC_SIGNLESS(neg, 1, b - a, = 0)
__KC_SIGNLESS(absss, 1, __kernelcast::saturated<_Lane>(abs(a - b)), = 0)
__KC_SIGNLESS(negss, 1, __kernelcast::saturated<_Lane>(b - a), = 0)
__KC_SIZES(addss, signed, 1, __kernelcast::saturated<_Lane>(a + b), )
__KC_SIZES(subss, signed, 1, __kernelcast::saturated<_Lane>(a - b), )
__KC_SIZES(addus, unsigned, 1, __kernelcast::saturated<_Lane>(a + b), )
__KC_SIZES(subus, unsigned, 1, __kernelcast::saturated<_Lane>(a - b), )
__KC_SIZES(haddu, unsigned, 1, (a + b) >> 1, )
__KC_SIGNS(avg, 1, (a + b + (a + b >= 0)) >> 1, )
__KC_SIGNS(min, 1, min(a, b), )
__KC_SIGNS(max, 1, max(a, b), )
__KC_SIGNS(absdiff, 1, abs(a - b), )
__KC_SIGNS(sad, 0, abs(a - b), )
__KC_COMPARISONS(__KC_SIGNLESS, eq, a == b)
__KC_COMPARISONS(__KC_SIGNLESS, ne, a != b)
__KC_COMPARISONS(__KC_SIGNS, lt, a < b)
__KC_COMPARISONS(__KC_SIGNS, le, a <= b)
__KC_COMPARISONS(__KC_SIGNS, gt, a > b)
__KC_COMPARISONS(__KC_SIGNS, ge, a >= b)
// clang-format on
#undef __KC_LANES
#undef __KC_SIZES
#undef __KC_SIGNS
#undef __KC_COMPARISONS
#undef __KC_SIGNLESS

#endif
