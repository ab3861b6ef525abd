/* Complex numbers as pairs of floats or doubles, for the device and the host, in C and C++. */
#ifndef KERNELCAST_CUCOMPLEX_H
#define KERNELCAST_CUCOMPLEX_H

#include "vector_functions.h"

#include <math.h>

typedef float2 cuFloatComplex, cuComplex;
typedef double2 cuDoubleComplex;

#define __KC_IS(result, name, parameters, ...) \
    __KC_ANYWHERE result name parameters {     \
        return __VA_ARGS__;                    \
    }

/* A quotient scales both operands first, so that the divisor's squares stay in range. */
// clang-format off
#define __KC_FUNCTIONS(complex, real, f)                                                          \
    __KC_IS(complex, make_##complex, (real x, real y), make_##real##2(x, y))                      \
    __KC_IS(real, cuCreal##f, (complex a), a.x)                                                   \
    __KC_IS(real, cuCimag##f, (complex a), a.y)                                                   \
    __KC_IS(real, cuCabs##f, (complex a), hypot##f(a.x, a.y))                                     \
    __KC_IS(complex, cuConj##f, (complex a), make_##complex(a.x, -a.y))                           \
    __KC_IS(complex, cuCadd##f, (complex a, complex b), make_##complex(a.x + b.x, a.y + b.y))     \
    __KC_IS(complex, cuCsub##f, (complex a, complex b), make_##complex(a.x - b.x, a.y - b.y))     \
    __KC_IS(complex, cuCmul##f, (complex a, complex b),                                           \
            make_##complex(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x))                         \
    __KC_IS(complex, cuCfma##f, (complex a, complex b, complex c), cuCadd##f(cuCmul##f(a, b), c)) \
    __KC_IS(complex, __kc_shrink##f, (complex a, real by), make_##complex(a.x / by, a.y / by))    \
    __KC_ANYWHERE complex cuCdiv##f(complex a, complex b) {                                       \
        real scale = fmax##f(fabs##f(b.x), fabs##f(b.y));                                         \
        a = __kc_shrink##f(a, scale), b = __kc_shrink##f(b, scale);                               \
        return __kc_shrink##f(cuCmul##f(a, cuConj##f(b)), b.x * b.x + b.y * b.y);                 \
    }
__KC_FUNCTIONS(cuFloatComplex, float, f)
__KC_FUNCTIONS(cuDoubleComplex, double, )

__KC_IS(cuComplex, make_cuComplex, (float x, float y), make_float2(x, y))
__KC_IS(cuDoubleComplex, cuComplexFloatToDouble, (cuFloatComplex a), make_double2(a.x, a.y))
__KC_IS(cuFloatComplex, cuComplexDoubleToFloat, (cuDoubleComplex a), make_float2((float)a.x, (float)a.y))
// clang-format on

#undef __KC_IS
#undef __KC_FUNCTIONS

#endif
