/* The vector types and dim3, for C and C++. */
#ifndef KERNELCAST_VECTOR_TYPES_H
#define KERNELCAST_VECTOR_TYPES_H

#include "host_defines.h"

#define __KC_EACH_VECTOR(X)          \
    X(char, signed char)             \
    X(uchar, unsigned char)          \
    X(short, short)                  \
    X(ushort, unsigned short)        \
    X(int, int)                      \
    X(uint, unsigned)                \
    X(long, long)                    \
    X(ulong, unsigned long)          \
    X(longlong, long long)           \
    X(ulonglong, unsigned long long) \
    X(float, float)                  \
    X(double, double)

/* Two or four elements are aligned to their whole size, up to 16 bytes. */
#define __KC_VECTORS(name, type)                                                 \
    typedef struct name##1 {                                                     \
        type x;                                                                  \
    }                                                                            \
    name##1;                                                                     \
    typedef struct __align__(2 * sizeof(type)) name##2 {                         \
        type x, y;                                                               \
    }                                                                            \
    name##2;                                                                     \
    typedef struct name##3 {                                                     \
        type x, y, z;                                                            \
    }                                                                            \
    name##3;                                                                     \
    typedef struct __align__(sizeof(type) < 4 ? 4 * sizeof(type) : 16) name##4 { \
        type x, y, z, w;                                                         \
    }                                                                            \
    name##4;
__KC_EACH_VECTOR(__KC_VECTORS)
#undef __KC_VECTORS

#ifdef __cplusplus
extern "C++" {
struct dim3 {
    unsigned x, y, z;
    __KC_METHOD constexpr dim3(unsigned x_ = 1, unsigned y_ = 1, unsigned z_ = 1)
        : x(x_), y(y_), z(z_) {
    }
    /* A template, so that it yields to the copy when an argument converts to either type. */
    template <int = 0> __KC_METHOD constexpr dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {
    }
    __KC_METHOD constexpr operator uint3() const {
        return uint3{x, y, z};
    }
};
}
#else
typedef struct dim3 {
    unsigned x, y, z;
} dim3;
#endif

#endif
