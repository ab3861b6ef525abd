/* OpenCL C's types and constants, and the macros that define a function for each type and width. */
#ifndef KERNELCAST_OPENCL_TYPES_H
#define KERNELCAST_OPENCL_TYPES_H

/* OpenCL C 1.1 has no `static` without this. */
#pragma OPENCL EXTENSION cl_clang_storage_class_specifiers : enable

/* Being `nodebug`, a function's code has the line of its caller. */
#define __KC_DEFINE static __attribute__((overloadable, nodebug))
#define __KC_OPCODE __attribute__((const))
#define __KC_LACKS(what) __attribute__((unavailable("Kernelcast does not support " what)))

#define __KC_IS(result, name, parameters, ...) \
    __KC_DEFINE result name parameters {       \
        return __VA_ARGS__;                    \
    }

/* ---- Widths ---- */

/* Each calls X with a width, which is empty for a scalar, and then the other arguments. */
#define __KC_VECTORS(X, ...) \
    X(2, __VA_ARGS__) X(3, __VA_ARGS__) X(4, __VA_ARGS__) X(8, __VA_ARGS__) X(16, __VA_ARGS__)
#define __KC_WIDTHS(X, ...) X(, __VA_ARGS__) __KC_VECTORS(X, __VA_ARGS__)

#define __KC_EACH_LANE(n) __attribute__((opencl_unroll_hint)) for (int i = 0; i < n; i++)

/* Defines a function whose result has that value in lane i. */
#define __KC_BY_LANES(n, result, name, parameters, ...) \
    __KC_DEFINE result##n name parameters {             \
        result##n made;                                 \
        __KC_EACH_LANE(n) made[i] = __VA_ARGS__;        \
        return made;                                    \
    }

/* Each defines a function of scalars x, y and z, and the same for vectors. */
#define __KC_LIFT1(n, result, name, X) __KC_BY_LANES(n, result, name, (X##n x), name(x[i]))
#define __KC_LIFT2(n, result, name, X, Y) \
    __KC_BY_LANES(n, result, name, (X##n x, Y##n y), name(x[i], y[i]))
#define __KC_LIFT3(n, name, X) \
    __KC_BY_LANES(n, X, name, (X##n x, X##n y, X##n z), name(x[i], y[i], z[i]))
#define __KC_UNARY(result, name, X, ...) \
    __KC_IS(result, name, (X x), __VA_ARGS__) __KC_VECTORS(__KC_LIFT1, result, name, X)
#define __KC_BINARY(result, name, X, Y, ...) \
    __KC_IS(result, name, (X x, Y y), __VA_ARGS__) __KC_VECTORS(__KC_LIFT2, result, name, X, Y)
#define __KC_TERNARY(name, X, ...) \
    __KC_IS(X, name, (X x, X y, X z), __VA_ARGS__) __KC_VECTORS(__KC_LIFT3, name, X)

/* The form whose second argument is one scalar for all lanes. */
#define __KC_SPREAD(n, name, X, Y) __KC_IS(X##n, name, (X##n x, Y y), name(x, (Y##n)y))

/* ---- Address spaces ---- */

/* Each calls X with a space, and then the other arguments. */
#if __OPENCL_C_VERSION__ == 200 || defined(__opencl_c_generic_address_space)
#define __KC_WRITABLE(X, ...) X(__generic, __VA_ARGS__)
#else
#define __KC_WRITABLE(X, ...) \
    X(__global, __VA_ARGS__) X(__local, __VA_ARGS__) X(__private, __VA_ARGS__)
#endif
#define __KC_READABLE(X, ...) __KC_WRITABLE(X, __VA_ARGS__) X(__constant, __VA_ARGS__)

/* ---- Types ---- */

typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;
typedef __SIZE_TYPE__ size_t;
typedef __PTRDIFF_TYPE__ ptrdiff_t;
typedef __INTPTR_TYPE__ intptr_t;
typedef __UINTPTR_TYPE__ uintptr_t;

/* Each calls X with a type, the signed and the unsigned integers of its size, and the rest. */
#define __KC_INTEGERS(X, ...)             \
    X(char, char, uchar, __VA_ARGS__)     \
    X(uchar, char, uchar, __VA_ARGS__)    \
    X(short, short, ushort, __VA_ARGS__)  \
    X(ushort, short, ushort, __VA_ARGS__) \
    X(int, int, uint, __VA_ARGS__)        \
    X(uint, int, uint, __VA_ARGS__)       \
    X(long, long, ulong, __VA_ARGS__)     \
    X(ulong, long, ulong, __VA_ARGS__)
#define __KC_REALS(X, ...) X(float, int, uint, __VA_ARGS__) X(double, long, ulong, __VA_ARGS__)
#define __KC_NUMBERS(X, ...) __KC_INTEGERS(X, __VA_ARGS__) __KC_REALS(X, __VA_ARGS__)

#define __KC_VECTOR(n, type) typedef type type##n __attribute__((ext_vector_type(n)));
#define __KC_TYPES(type, ...) __KC_VECTORS(__KC_VECTOR, type)
__KC_NUMBERS(__KC_TYPES, )

#define __KC_GREATEST(type) ((type)(~0ul >> (64 - 8 * sizeof(type) + ((type)~0 < 0))))
#define __KC_LEAST(type) ((type)~__KC_GREATEST(type))

/* ---- Constants ---- */

#ifndef __OPENCL_VERSION__
#define __OPENCL_VERSION__ 120
#endif
#define NULL ((void *)0)
#define __kernel_exec(size, type) \
    __kernel __attribute__((work_group_size_hint(size, 1, 1), vec_type_hint(type)))
#define kernel_exec __kernel_exec

#define CHAR_BIT 8
#define SCHAR_MAX 127
#define SCHAR_MIN (-128)
#define UCHAR_MAX 255
#define CHAR_MAX SCHAR_MAX
#define CHAR_MIN SCHAR_MIN
#define SHRT_MAX 32767
#define SHRT_MIN (-32768)
#define USHRT_MAX 65535
#define INT_MAX __INT_MAX__
#define INT_MIN (-INT_MAX - 1)
#define UINT_MAX 0xffffffffu
#define LONG_MAX __LONG_MAX__
#define LONG_MIN (-LONG_MAX - 1)
#define ULONG_MAX 0xfffffffffffffffful

#define FLT_RADIX 2
#define FLT_DIG __FLT_DIG__
#define FLT_MANT_DIG __FLT_MANT_DIG__
#define FLT_MAX_10_EXP __FLT_MAX_10_EXP__
#define FLT_MAX_EXP __FLT_MAX_EXP__
#define FLT_MIN_10_EXP __FLT_MIN_10_EXP__
#define FLT_MIN_EXP __FLT_MIN_EXP__
#define FLT_MAX __FLT_MAX__
#define FLT_MIN __FLT_MIN__
#define FLT_EPSILON __FLT_EPSILON__
#define DBL_RADIX 2
#define DBL_DIG __DBL_DIG__
#define DBL_MANT_DIG __DBL_MANT_DIG__
#define DBL_MAX_10_EXP __DBL_MAX_10_EXP__
#define DBL_MAX_EXP __DBL_MAX_EXP__
#define DBL_MIN_10_EXP __DBL_MIN_10_EXP__
#define DBL_MIN_EXP __DBL_MIN_EXP__
#define DBL_MAX __DBL_MAX__
#define DBL_MIN __DBL_MIN__
#define DBL_EPSILON __DBL_EPSILON__
#define MAXFLOAT FLT_MAX
#define INFINITY __builtin_inff()
#define HUGE_VALF INFINITY
#define HUGE_VAL __builtin_inf()
#define NAN __builtin_nanf("")
#define FP_ILOGB0 INT_MIN
#define FP_ILOGBNAN INT_MAX

#define M_E 2.71828182845904523536
#define M_LOG2E 1.44269504088896340736
#define M_LOG10E 0.43429448190325182765
#define M_LN2 0.69314718055994530942
#define M_LN10 2.30258509299404568402
#define M_PI 3.14159265358979323846
#define M_PI_2 1.57079632679489661923
#define M_PI_4 0.78539816339744830962
#define M_1_PI 0.31830988618379067154
#define M_2_PI 0.63661977236758134308
#define M_2_SQRTPI 1.12837916709551257390
#define M_SQRT2 1.41421356237309504880
#define M_SQRT1_2 0.70710678118654752440
#define M_E_F 2.718281828459f
#define M_LOG2E_F 1.442695040889f
#define M_LOG10E_F 0.434294481903f
#define M_LN2_F 0.693147180560f
#define M_LN10_F 2.302585092994f
#define M_PI_F 3.141592653590f
#define M_PI_2_F 1.570796326795f
#define M_PI_4_F 0.785398163397f
#define M_1_PI_F 0.318309886184f
#define M_2_PI_F 0.636619772368f
#define M_2_SQRTPI_F 1.128379167096f
#define M_SQRT2_F 1.414213562373f
#define M_SQRT1_2_F 0.707106781187f

#endif
