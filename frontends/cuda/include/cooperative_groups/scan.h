/* Scans over a tile or a coalesced group, and the usual operators. */
#ifndef KERNELCAST_COOPERATIVE_GROUPS_SCAN_H
#define KERNELCAST_COOPERATIVE_GROUPS_SCAN_H
#ifdef __CUDA__

#include "../cooperative_groups.h"

namespace cooperative_groups {

#define __KC_OPERATOR(name, ...)                                          \
    template <class _Type> struct name {                                  \
        __device__ __KC_INLINE _Type operator()(_Type x, _Type y) const { \
            return __VA_ARGS__;                                           \
        }                                                                 \
    };
// clang-format off
__KC_OPERATOR(plus, x + y)
__KC_OPERATOR(less, y < x ? y : x)
__KC_OPERATOR(greater, x < y ? y : x)
__KC_OPERATOR(bit_and, x & y)
__KC_OPERATOR(bit_or, x | y)
__KC_OPERATOR(bit_xor, x ^ y)
// clang-format on
#undef __KC_OPERATOR

template <class _Type, class _Combine = plus<_Type>>
__KC_DEVICE _Type inclusive_scan(const coalesced_group &group, _Type value, _Combine combine = {}) {
    for (unsigned apart = 1; apart < group.size(); apart *= 2) {
        _Type earlier = group.shfl_up(value, apart);
        if (group.thread_rank() >= apart)
            value = combine(earlier, value);
    }
    return value;
}

/* The first member gets a value of zero. */
template <class _Type, class _Combine = plus<_Type>>
__KC_DEVICE _Type exclusive_scan(const coalesced_group &group, _Type value, _Combine combine = {}) {
    _Type earlier = group.shfl_up(inclusive_scan(group, value, combine), 1);
    return group.thread_rank() ? earlier : _Type();
}

} // namespace cooperative_groups

#endif
#endif
