/* Atomics and fences. Each atomic is relaxed, and its forms for a block and for the system are the
 * same operation. */
#ifndef KERNELCAST_DEVICE_ATOMICS_H
#define KERNELCAST_DEVICE_ATOMICS_H

#include "../vector_types.h"
#include "traits.h"

extern "C" __device__ void __kc_fence(int order, int scope);

/* The numbers are those of kernel_order and kernel_scope. */
#define __KC_FENCE(name, scope) \
    __KC_DEVICE void name() {   \
        __kc_fence(4, scope);   \
    }
__KC_FENCE(__threadfence_block, 0)
__KC_FENCE(__threadfence, 1)
__KC_FENCE(__threadfence_system, 2)
#undef __KC_FENCE

namespace __kernelcast {

template <class _Type> __KC_DEVICE _Type compare_and_swap(_Type *at, _Type expected, _Type value) {
    __atomic_compare_exchange_n(at, &expected, value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
    return expected;
}

/* Replaces the value with what `change` makes of it, and gives the old one. */
template <class _Type, class _Change> __KC_DEVICE _Type update(_Type *at, _Change change) {
    _Type old = __atomic_load_n(at, __ATOMIC_RELAXED);
    while (!__atomic_compare_exchange_n(at, &old, change(old), false, __ATOMIC_RELAXED,
                                        __ATOMIC_RELAXED)) {
    }
    return old;
}

template <class _Type> __KC_DEVICE _Type exchange(_Type *at, _Type value) {
    _Type old;
    __atomic_exchange(at, &value, &old, __ATOMIC_RELAXED);
    return old;
}

__KC_DEVICE unsigned increment(unsigned *at, unsigned limit) {
    if (limit == ~0u)
        return __atomic_fetch_add(at, 1, __ATOMIC_RELAXED);
    return update(at, [=](unsigned old) { return old >= limit ? 0 : old + 1; });
}

__KC_DEVICE unsigned decrement(unsigned *at, unsigned limit) {
    return update(at, [=](unsigned old) { return old == 0 || old > limit ? limit : old - 1; });
}

} // namespace __kernelcast

#define __KC_SCOPES(type, name, parameters, ...)             \
    __KC_DEFAULT __KC_DEVICE type name parameters {          \
        return __VA_ARGS__;                                  \
    }                                                        \
    __KC_DEFAULT __KC_DEVICE type name##_block parameters {  \
        return __VA_ARGS__;                                  \
    }                                                        \
    __KC_DEFAULT __KC_DEVICE type name##_system parameters { \
        return __VA_ARGS__;                                  \
    }
#define __KC_ATOMIC(type, name, ...) __KC_SCOPES(type, name, (type * at, type value), __VA_ARGS__)
#define __KC_FETCH(type, name, how) \
    __KC_ATOMIC(type, name, __atomic_fetch_##how(at, value, __ATOMIC_RELAXED))
#define __KC_SWAP(type)                                                  \
    __KC_SCOPES(type, atomicCAS, (type * at, type expected, type value), \
                __kernelcast::compare_and_swap(at, expected, value))
#define __KC_FOR_NUMBER(type)        \
    __KC_FETCH(type, atomicAdd, add) \
    __KC_ATOMIC(type, atomicExch, __kernelcast::exchange(at, value))
#define __KC_FOR_INTEGER(type)       \
    __KC_FOR_NUMBER(type)            \
    __KC_FETCH(type, atomicSub, sub) \
    __KC_FETCH(type, atomicMin, min) \
    __KC_FETCH(type, atomicMax, max) \
    __KC_FETCH(type, atomicAnd, and) \
    __KC_FETCH(type, atomicOr, or)   \
    __KC_FETCH(type, atomicXor, xor) \
    __KC_SWAP(type)

__KC_FOR_INTEGER(int)
__KC_FOR_INTEGER(unsigned)
__KC_FOR_INTEGER(long long)
__KC_FOR_INTEGER(unsigned long long)
__KC_FOR_NUMBER(float)
__KC_FOR_NUMBER(double)
__KC_SWAP(unsigned short)
__KC_ATOMIC(unsigned, atomicInc, __kernelcast::increment(at, value))
__KC_ATOMIC(unsigned, atomicDec, __kernelcast::decrement(at, value))
__KC_ATOMIC(float2, atomicAdd, {atomicAdd(&at->x, value.x), atomicAdd(&at->y, value.y)})
__KC_ATOMIC(float4, atomicAdd,
            {atomicAdd(&at->x, value.x), atomicAdd(&at->y, value.y), atomicAdd(&at->z, value.z),
             atomicAdd(&at->w, value.w)})

#undef __KC_SCOPES
#undef __KC_ATOMIC
#undef __KC_FETCH
#undef __KC_SWAP
#undef __KC_FOR_NUMBER
#undef __KC_FOR_INTEGER

#endif
