/* The two 16-bit formats, and how any number is rounded to one of them just once.
 *
 * A wider number goes through a float that is rounded "to odd": towards zero, with its last bit set
 * if anything was lost. That float is never a tie or a 16-bit value unless the number was. */
#ifndef KERNELCAST_DEVICE_NARROWING_H
#define KERNELCAST_DEVICE_NARROWING_H

#include "../cuda_runtime.h"
#include "traits.h"

#ifdef __CUDA__
__KC_OPCODE unsigned short __kc_to_f16(float);
__KC_OPCODE float __kc_from_f16(unsigned short);
#endif

namespace __kernelcast {

/* Drops the low bits, and rounds to nearest with ties to even. */
__KC_ANYWHERE unsigned shorten(unsigned bits, unsigned dropped) {
    return (bits + (1u << (dropped - 1)) - 1 + (bits >> dropped & 1)) >> dropped;
}

/* In each format, a `product` holds that of any two values exactly. */
struct f16 {
    typedef float product;

    __KC_ANYWHERE unsigned short encode(float x) {
#ifdef __CUDA_ARCH__
        return __kc_to_f16(x);
#else
        unsigned bits = same_bits<unsigned>(x);
        float size = __builtin_fabsf(x);
        /* The last place of 0.5 is that of the subnormals. */
        unsigned rounded = size >= 65536       ? 0x7c00
                           : size * 16384 >= 1 ? shorten((bits & 0x7fffffff) - (112 << 23), 13)
                                               : same_bits<unsigned>(size + 0.5f) & 0x7ff;
        return (unsigned short)((bits >> 16 & 0x8000) | rounded);
#endif
    }

    __KC_ANYWHERE float decode(unsigned short bits) {
#ifdef __CUDA_ARCH__
        return __kc_from_f16(bits);
#else
        unsigned size = bits & 0x7fffu, rebias = size >= 0x7c00 ? 224 : 112;
        float x = size < 0x400 ? (float)size / (1 << 24)
                               : same_bits<float>((size << 13) + (rebias << 23));
        return bits >> 15 ? -x : x;
#endif
    }
};

struct bf16 {
    typedef double product;

    __KC_ANYWHERE unsigned short encode(float x) {
        return (unsigned short)shorten(same_bits<unsigned>(x), 16);
    }
    __KC_ANYWHERE float decode(unsigned short bits) {
        return same_bits<float>((unsigned)bits << 16);
    }
};

/* `error` is as for `redirect`. */
template <class _Bits, class _Real, class _Error>
__KC_ANYWHERE _Real make_odd(_Real near, _Error error) {
    _Bits bits = redirect(same_bits<_Bits>(near), error, towards_zero);
    return same_bits<_Real>(bits | (_Bits)(error < 0 || error > 0));
}

__KC_ANYWHERE float to_odd(float x) {
    return x;
}
__KC_ANYWHERE float to_odd(double x) {
    return make_odd<unsigned>((float)x, x - (double)(float)x);
}
template <class _Integer> __KC_ANYWHERE float to_odd(_Integer x) {
    return make_odd<unsigned>((float)x, conversion_error(x, (float)x));
}

__KC_ANYWHERE float odd_sum(float x, float y) {
    return make_odd<unsigned>(x + y, sum_error(x, y, x + y));
}
__KC_ANYWHERE double odd_sum(double x, double y) {
    return make_odd<unsigned long long>(x + y, sum_error(x, y, x + y));
}

/* CUDA has one NaN in these formats. */
template <class _Format, class _Number>
__KC_ANYWHERE unsigned short narrow(_Number exact, rounding mode = nearest) {
    float x = to_odd(exact);
    unsigned short bits = _Format::encode(x);
    return x != x ? (unsigned short)0x7fff : redirect(bits, x - _Format::decode(bits), mode);
}

} // namespace __kernelcast

#endif
