/* The few templates that the device's headers share. No standard header may come before
 * device/maths.h, so they cannot be the library's. */
#ifndef KERNELCAST_DEVICE_TRAITS_H
#define KERNELCAST_DEVICE_TRAITS_H

#include "../host_defines.h"

/* Begins a definition that gives way to the program's own, as programs for older GPUs have their
 * own atomicAdd for doubles, and many have their own min. */
#define __KC_DEFAULT template <int = 0>

namespace __kernelcast {

template <bool, class _Type> struct only_if {};
template <class _Type> struct only_if<true, _Type> {
    typedef _Type type;
};

template <class _To, class _From> __KC_ANYWHERE _To same_bits(_From from) {
    static_assert(sizeof(_To) == sizeof from, "the two types differ in size");
    _To to;
    __builtin_memcpy((void *)&to, &from, sizeof to);
    return to;
}

enum rounding { nearest, towards_zero, upwards, downwards };

/* Calls X with the suffix and the mode of each rounding, and then the other arguments. */
#define __KC_EACH_ROUNDING(X, ...)                 \
    X(rn, __kernelcast::nearest, __VA_ARGS__)      \
    X(rz, __kernelcast::towards_zero, __VA_ARGS__) \
    X(ru, __kernelcast::upwards, __VA_ARGS__)      \
    X(rd, __kernelcast::downwards, __VA_ARGS__)

/* Takes the bits of a float that is next to an exact value or equal to it, and gives those of the
 * value as rounded in a direction. `error` has the sign of the exact value less the float; it is 0
 * or NaN if they are equal. */
template <class _Bits, class _Error>
__KC_ANYWHERE _Bits redirect(_Bits bits, _Error error, rounding mode) {
    bool negative = bits >> (8 * sizeof bits - 1);
    bool too_small = negative ? error < 0 : error > 0, too_large = negative ? error > 0 : error < 0;
    if (mode == nearest)
        return bits;
    return (_Bits)(mode == (negative ? downwards : upwards) ? bits + too_small : bits - too_large);
}

/* What was lost in rounding x + y to `sum`. Exact, unless something is infinite. */
template <class _Real> __KC_ANYWHERE _Real sum_error(_Real x, _Real y, _Real sum) {
    bool x_leads = (x < 0 ? -x : x) >= (y < 0 ? -y : y);
    return (x_leads ? y : x) - (sum - (x_leads ? x : y));
}

template <class _Integer> __KC_ANYWHERE constexpr _Integer greatest() {
    return (_Integer)(~0ull >> (64 - 8 * sizeof(_Integer) + ((_Integer)-1 < 0)));
}

/* The error of an integer's conversion to `real`, in sign alone. */
template <class _Integer, class _Real>
__KC_ANYWHERE int conversion_error(_Integer exact, _Real real) {
    if (real >= 2 * (_Real)(greatest<_Integer>() / 2 + 1))
        return -1;
    return (exact > (_Integer)real) - (exact < (_Integer)real);
}

#define __KC_WHOLE(type, suffix)                                 \
    __KC_ANYWHERE type whole(type x, rounding mode) {            \
        return mode == nearest     ? __builtin_rint##suffix(x)   \
               : mode == upwards   ? __builtin_ceil##suffix(x)   \
               : mode == downwards ? __builtin_floor##suffix(x)  \
                                   : __builtin_trunc##suffix(x); \
    }
__KC_WHOLE(float, f)
__KC_WHOLE(double, )
#undef __KC_WHOLE

/* Saturates, and takes NaN to 0. */
template <class _Integer, class _Real> __KC_ANYWHERE _Integer to_integer(_Real x, rounding mode) {
    const _Integer most = greatest<_Integer>(), least = (_Integer)~most;
    x = whole(x, mode);
    return x != x ? 0 : x <= (_Real)least ? least : x >= (_Real)most ? most : (_Integer)x;
}

} // namespace __kernelcast

#endif
