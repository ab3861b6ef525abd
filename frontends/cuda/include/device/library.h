/* The device's share of the C library, its loads with cache hints, and what it lacks. */
#ifndef KERNELCAST_DEVICE_LIBRARY_H
#define KERNELCAST_DEVICE_LIBRARY_H

#include "traits.h"

extern "C" {
/* Calls must stay apart, so that each has a literal for its message. */
__device__ __attribute__((nomerge)) void __kc_assert(bool condition, const char *message);
__device__ void __kc_sleep(long nanoseconds);
__device__ int printf(const char *format, ...);

/* clang's own <new> names these, so a call is left for the translator to refuse. */
__device__ void *malloc(__SIZE_TYPE__ size);
__device__ void free(void *memory);
}

/* What the C library's `assert` calls. */
__KC_DEVICE void __assert_fail(const char *text, const char *, unsigned, const char *) {
    __kc_assert(false, text);
}

__KC_DEVICE void __trap() {
    __builtin_trap();
}
__KC_DEVICE void __brkpt() {
    __builtin_trap();
}
__KC_DEVICE void __nanosleep(unsigned nanoseconds) {
    __kc_sleep(nanoseconds);
}

__KC_DEVICE void *memcpy(void *to, const void *from, __SIZE_TYPE__ size) {
    return __builtin_memcpy(to, from, size);
}
__KC_DEVICE void *memset(void *to, int byte, __SIZE_TYPE__ size) {
    return __builtin_memset(to, byte, size);
}

#define __KC_LOAD(name)                                              \
    template <class _Type> __KC_DEVICE _Type name(const _Type *at) { \
        return *at;                                                  \
    }
#define __KC_STORE(name)                                                                        \
    template <class _Type>                                                                      \
    __KC_DEVICE void name(_Type *at, typename __kernelcast::only_if<true, _Type>::type value) { \
        *at = value;                                                                            \
    }
#define __KC_ABSENT(name, what) \
    template <class _Result = int, class... _Any> __device__ _Result name(_Any...) __KC_LACKS(what);
#define __KC_TEXTURES(shape)                   \
    __KC_ABSENT(tex##shape, "textures")        \
    __KC_ABSENT(tex##shape##Lod, "textures")   \
    __KC_ABSENT(tex##shape##Grad, "textures")  \
    __KC_ABSENT(surf##shape##read, "surfaces") \
    __KC_ABSENT(surf##shape##write, "surfaces")
// clang-format off
__KC_LOAD(__ldg) __KC_LOAD(__ldca) __KC_LOAD(__ldcg) __KC_LOAD(__ldcs) __KC_LOAD(__ldlu) __KC_LOAD(__ldcv)
__KC_STORE(__stwb) __KC_STORE(__stcg) __KC_STORE(__stcs) __KC_STORE(__stwt)
__KC_TEXTURES(1D) __KC_TEXTURES(2D) __KC_TEXTURES(3D) __KC_TEXTURES(Cubemap)
__KC_TEXTURES(1DLayered) __KC_TEXTURES(2DLayered) __KC_TEXTURES(CubemapLayered)
__KC_ABSENT(tex1Dfetch, "textures") __KC_ABSENT(tex2Dgather, "textures")
__KC_ABSENT(clock, "clocks in device code") __KC_ABSENT(clock64, "clocks in device code")
// clang-format on
#undef __KC_LOAD
#undef __KC_STORE
#undef __KC_ABSENT
#undef __KC_TEXTURES

#endif
