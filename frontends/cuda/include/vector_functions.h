/* make_float4 and its kin, for C and C++. */
#ifndef KERNELCAST_VECTOR_FUNCTIONS_H
#define KERNELCAST_VECTOR_FUNCTIONS_H

#include "vector_types.h"

#define __KC_MAKER(vector, parameters, ...)         \
    __KC_ANYWHERE vector make_##vector parameters { \
        vector made = {__VA_ARGS__};                \
        return made;                                \
    }
#define __KC_MAKERS(name, type)                            \
    __KC_MAKER(name##1, (type x), x)                       \
    __KC_MAKER(name##2, (type x, type y), x, y)            \
    __KC_MAKER(name##3, (type x, type y, type z), x, y, z) \
    __KC_MAKER(name##4, (type x, type y, type z, type w), x, y, z, w)
__KC_EACH_VECTOR(__KC_MAKERS)
#undef __KC_MAKERS
#undef __KC_MAKER

#endif
