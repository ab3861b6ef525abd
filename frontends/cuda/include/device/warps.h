/* What the threads of a block or a warp do together.
 *
 * A warp is a subgroup, and runs in lockstep. The lanes that a mask names are therefore already
 * here, and a mask matters only where it says whose values count. */
#ifndef KERNELCAST_DEVICE_WARPS_H
#define KERNELCAST_DEVICE_WARPS_H

#include "../device_launch_parameters.h"
#include "integers.h"

extern "C" {
__device__ __attribute__((const)) long __kc_lane_id();
__device__ void __kc_barrier();
__device__ void __kc_subgroup_barrier();
__device__ unsigned __kc_ballot(bool);
__device__ int __kc_group_reduce__add__i32(int);
__device__ unsigned __kc_match_any__u32(unsigned);
__device__ unsigned __kc_match_any__u64(unsigned long);
}

/* ---- Barriers ---- */

/* The name is that of a builtin, which cannot be defined. */
#define __syncthreads __kc_barrier

__KC_DEVICE void __syncwarp(unsigned = ~0u) {
    __kc_subgroup_barrier();
}

__KC_DEVICE int __syncthreads_count(int condition) {
    __kc_barrier();
    return __kc_group_reduce__add__i32(condition != 0);
}

__KC_DEVICE int __syncthreads_or(int condition) {
    return __syncthreads_count(condition) != 0;
}
__KC_DEVICE int __syncthreads_and(int condition) {
    return __syncthreads_count(!condition) == 0;
}

/* ---- Shuffles ---- */

namespace __kernelcast {

__KC_DEVICE unsigned lane() {
    return (unsigned)__kc_lane_id();
}

#define __KC_SHUFFLE(type, name)                                 \
    extern "C" __device__ type __kc_shuffle__##name(type, long); \
    __KC_DEVICE type shuffle(type value, unsigned from) {        \
        return __kc_shuffle__##name(value, from);                \
    }
__KC_SHUFFLE(int, i32)
__KC_SHUFFLE(unsigned, u32)
__KC_SHUFFLE(long long, i64)
__KC_SHUFFLE(unsigned long long, u64)
__KC_SHUFFLE(float, f32)
__KC_SHUFFLE(double, f64)
#undef __KC_SHUFFLE

template <class _Type, class _Exchange>
__KC_DEVICE _Type by_words(_Type value, _Exchange exchange) {
    unsigned words[(sizeof value + 3) / 4] = {};
    __builtin_memcpy(words, &value, sizeof value);
#pragma unroll
    for (unsigned &word : words)
        word = exchange(word);
    __builtin_memcpy((void *)&value, words, sizeof value);
    return value;
}

template <class _Type> __KC_DEVICE _Type shuffle(_Type value, unsigned from) {
    return by_words(value, [=](unsigned word) { return shuffle(word, from); });
}

} // namespace __kernelcast

/* `source` is the lane to read, from the thread's `own` and the `last` place in its segment. */
#define __KC_SHUFFLE(name, type, source)                                                       \
    template <class _Type>                                                                     \
    __KC_DEVICE _Type name(_Type value, type operand, int width = warpSize) {                  \
        unsigned own = __kernelcast::lane(), last = width - 1, by = operand & 31;              \
        return __kernelcast::shuffle(value, source);                                           \
    }                                                                                          \
    template <class _Type>                                                                     \
    __KC_DEVICE _Type name##_sync(unsigned, _Type value, type operand, int width = warpSize) { \
        return name<_Type>(value, operand, width);                                             \
    }
__KC_SHUFFLE(__shfl, int, (own & 31 & ~last) | (by & last))
__KC_SHUFFLE(__shfl_up, unsigned, (own & last) >= by ? own - by : own)
__KC_SHUFFLE(__shfl_down, unsigned, (own & last) + by <= last ? own + by : own)
__KC_SHUFFLE(__shfl_xor, int, (own ^ by) <= (own | last) ? own ^ by : own)
#undef __KC_SHUFFLE

/* ---- Votes and matches ---- */

__KC_DEVICE unsigned __activemask() {
    return __kc_ballot(true);
}
__KC_DEVICE unsigned __ballot_sync(unsigned mask, int condition) {
    return __kc_ballot(condition) & mask;
}
__KC_DEVICE int __any_sync(unsigned mask, int condition) {
    return __ballot_sync(mask, condition) != 0;
}
__KC_DEVICE int __all_sync(unsigned mask, int condition) {
    return !__any_sync(mask, !condition);
}
__KC_DEVICE int __uni_sync(unsigned mask, int condition) {
    return __all_sync(mask, condition) | __all_sync(mask, !condition);
}

__KC_DEFAULT __KC_DEVICE unsigned __ballot(int condition) {
    return __ballot_sync(~0u, condition);
}
__KC_DEFAULT __KC_DEVICE int __any(int condition) {
    return __any_sync(~0u, condition);
}
__KC_DEFAULT __KC_DEVICE int __all(int condition) {
    return __all_sync(~0u, condition);
}

template <class _Type> __KC_DEVICE unsigned __match_any_sync(unsigned mask, _Type value) {
    static_assert(sizeof value <= sizeof(long), "a match compares at most 64 bits");
    unsigned long bits = 0;
    __builtin_memcpy(&bits, &value, sizeof value);
    return mask &
           (sizeof value > 4 ? __kc_match_any__u64(bits) : __kc_match_any__u32((unsigned)bits));
}

template <class _Type>
__KC_DEVICE unsigned __match_all_sync(unsigned mask, _Type value, int *alike) {
    *alike = __match_any_sync(mask, value) == __ballot_sync(mask, true);
    return *alike ? mask : 0;
}

/* ---- Reductions ---- */

/* Parts of a warp may come with masks of their own, so each trip serves the lanes with one mask. */
#define __KC_REDUCE(how, type, name)                                            \
    extern "C" __device__ type __kc_subgroup_reduce__##how##__##name(type);     \
    __KC_DEVICE type __reduce_##how##_sync(unsigned mask, type value) {         \
        if (mask == ~0u)                                                        \
            return __kc_subgroup_reduce__##how##__##name(value);                \
        for (unsigned left = __activemask(); left;) {                           \
            bool served = mask == __kernelcast::shuffle(mask, __ffs(left) - 1); \
            if (served)                                                         \
                value = __kc_subgroup_reduce__##how##__##name(value);           \
            left &= ~__kc_ballot(served);                                       \
        }                                                                       \
        return value;                                                           \
    }
__KC_REDUCE(add, int, i32)
__KC_REDUCE(min, int, i32)
__KC_REDUCE(max, int, i32)
__KC_REDUCE(add, unsigned, u32)
__KC_REDUCE(min, unsigned, u32)
__KC_REDUCE(max, unsigned, u32)
__KC_REDUCE(and, unsigned, u32)
__KC_REDUCE(or, unsigned, u32)
__KC_REDUCE(xor, unsigned, u32)
#undef __KC_REDUCE

#endif
