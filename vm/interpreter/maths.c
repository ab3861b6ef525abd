/* The MATH opcodes: SLEEF's deterministic vector functions, with libm in long double for the lanes
 * that lie outside what SLEEF gets right. The file is compiled once for each instruction set. */
#include "vm/interpreter/routines.h"

#include <fenv.h>
#include <float.h>
#include <math.h>
#include <sleef.h>
#include <string.h>

/* SLEEF names a function by whether it uses FMA, its lanes, its accuracy and its instructions. */
#if defined(__AVX512F__)
typedef __m512 vector_F32;
typedef __m512d vector_F64;
#define SLEEF_F32(name, accuracy) Sleef_finz_##name##f16_##accuracy##avx512f
#define SLEEF_F64(name, accuracy) Sleef_finz_##name##d8_##accuracy##avx512f
#elif defined(__AVX2__)
typedef __m256 vector_F32;
typedef __m256d vector_F64;
#define SLEEF_F32(name, accuracy) Sleef_finz_##name##f8_##accuracy##avx2
#define SLEEF_F64(name, accuracy) Sleef_finz_##name##d4_##accuracy##avx2
#elif defined(__x86_64__)
typedef __m128 vector_F32;
typedef __m128d vector_F64;
#define SLEEF_F32(name, accuracy) Sleef_cinz_##name##f4_##accuracy##sse2
#define SLEEF_F64(name, accuracy) Sleef_cinz_##name##d2_##accuracy##sse2
#else
typedef float32x4_t vector_F32;
typedef float64x2_t vector_F64;
#define SLEEF_F32(name, accuracy) Sleef_finz_##name##f4_##accuracy##advsimd
#define SLEEF_F64(name, accuracy) Sleef_finz_##name##d2_##accuracy##advsimd
#endif

/* Words for the conditions below, in which a and b are a lane's operands and r is SLEEF's result.
 * The conditions use & and | so that they have no branches. */
#define BY_TYPE(f32, f64) _Generic(a, float: (float)(f32), double: (double)(f64))
#define LIMIT(name) BY_TYPE(FLT_##name, DBL_##name)
#define ABS(x) _Generic(a, float: fabsf, double: fabs)(x)
#define BETWEEN(x, low, high) (((x) > (__typeof__(x))(low)) & ((x) < (__typeof__(x))(high)))
#define IS_TINY(x) BETWEEN(ABS(x), 0, LIMIT(MIN) / LIMIT(EPSILON))
#define NEARS_EPSILON(x) BETWEEN(ABS(x), LIMIT(EPSILON) / 8, LIMIT(EPSILON))
#define NEARS_OVERFLOW(x) BETWEEN(ABS(x), BY_TYPE(87, 708), BY_TYPE(90, 711))
#define SQUARE_OVERFLOWS(x) (ABS(x) > BY_TYPE(1e19, 1e154))
#define FAR_APART(x, y) ((ABS(x) > ABS(y) * 0x1p60F) & ((y) != 0))

/* X(opcode, function, arity, accuracy, accuracy under fast math, when libm takes the lane) */
// clang-format off
#define FUNCTIONS(X) \
    X(EXP,       exp,       1, u10, u10, (sizeof a == 8) & BETWEEN(a, 709.78, 709.79)) \
    X(EXP2,      exp2,      1, u10, u35, false) \
    X(EXP10,     exp10,     1, u10, u35, false) \
    X(EXPM1,     expm1,     1, u10, u10, false) \
    X(LOG,       log,       1, u10, u35, false) \
    X(LOG2,      log2,      1, u10, u35, false) \
    X(LOG10,     log10,     1, u10, u10, false) \
    X(LOG1P,     log1p,     1, u10, u10, IS_TINY(a) | (a > BY_TYPE(1e37, 1e306))) \
    X(POW,       pow,       2, u10, u10, (ABS(r) > LIMIT(MAX)) & (a != 0)) \
    X(CBRT,      cbrt,      1, u10, u35, false) \
    X(HYPOT,     hypot,     2, u05, u35, IS_TINY(r) | (r == LIMIT(MAX))) \
    X(SIN,       sin,       1, u10, u35, false) \
    X(COS,       cos,       1, u10, u35, false) \
    X(TAN,       tan,       1, u10, u35, IS_TINY(a)) \
    X(ASIN,      asin,      1, u10, u35, false) \
    X(ACOS,      acos,      1, u10, u35, false) \
    X(ATAN,      atan,      1, u10, u35, false) \
    X(ATAN2,     atan2,     2, u10, u35, IS_TINY(a) | IS_TINY(r)) \
    X(SINH,      sinh,      1, u10, u35, NEARS_OVERFLOW(a)) \
    X(COSH,      cosh,      1, u10, u35, NEARS_OVERFLOW(a)) \
    X(TANH,      tanh,      1, u10, u35, NEARS_EPSILON(a)) \
    X(ASINH,     asinh,     1, u10, u10, IS_TINY(a) | NEARS_EPSILON(a) | SQUARE_OVERFLOWS(a)) \
    X(ACOSH,     acosh,     1, u10, u10, SQUARE_OVERFLOWS(a)) \
    X(ATANH,     atanh,     1, u10, u10, NEARS_EPSILON(a)) \
    X(ERF,       erf,       1, u10, u10, IS_TINY(a)) \
    X(ERFC,      erfc,      1, u15, u15, IS_TINY(r)) \
    X(TGAMMA,    tgamma,    1, u10, u10, (a < BY_TYPE(-33, -170)) | BETWEEN(a, 171, 172)) \
    X(LGAMMA,    lgamma,    1, u10, u10, (a < 0) | (a > BY_TYPE(1e36, 1e305))) \
    X(FMOD,      fmod,      2,    ,    , FAR_APART(a, b)) \
    X(REMAINDER, remainder, 2,    ,    , FAR_APART(a, b))
// clang-format on

/* The plain lgammal writes a global. */
#define lgammal(x) lgammal_r(x, &(int){0})

#define OPERANDS_1(a, b) a
#define OPERANDS_2(a, b) a, b
#define SECOND_1(a, b) a
#define SECOND_2(a, b) b
#define CALL(function, ...) function(__VA_ARGS__)

#define LANES(T) (sizeof(vector_##T) / sizeof(lane_##T))
#define UNROLLED _Pragma("GCC unroll 16") for

/* Moves one vector, or the `count` lanes that are left. The first lane stands in for the rest. */
// clang-format off
#define DEFINE_MOVES(T)                                                               \
    static vector_##T load_part_##T(const lane_##T *from, size_t count) {             \
        vector_##T vector = {0};                                                      \
        UNROLLED (size_t i = 0; i < LANES(T); i++)                                    \
            vector[i] = from[i < count ? i : 0];                                      \
        return vector;                                                                \
    }                                                                                 \
    static inline vector_##T load_##T(const lane_##T *from, size_t count) {           \
        if (count < LANES(T))                                                         \
            return load_part_##T(from, count);                                        \
        vector_##T vector;                                                            \
        memcpy(&vector, from, sizeof vector);                                         \
        return vector;                                                                \
    }                                                                                 \
    static inline void store_##T(lane_##T *to, size_t count, vector_##T vector) {     \
        if (count >= LANES(T))                                                        \
            memcpy(to, &vector, sizeof vector);                                       \
        else                                                                          \
            UNROLLED (size_t i = 0; i < LANES(T); i++)                                \
                if (i < count)                                                        \
                    to[i] = vector[i];                                                \
    }
// clang-format on

DEFINE_MOVES(F32)
DEFINE_MOVES(F64)

/* Redoes the lanes that meet the condition, after one vectorised look for any. The environment is
 * replaced because, on x86-64, the kernels' floating-point mode does not cover long double. */
#define DEFINE_PATCH(T, name, arity, condition)                                       \
    static bool name##_is_hard_##T(lane_##T a, lane_##T b, lane_##T r) {              \
        (void)a, (void)b, (void)r;                                                    \
        return condition;                                                             \
    }                                                                                 \
    static void name##_patch_##T(lane_##T *out, const lane_##T *a, const lane_##T *b, \
                                 size_t count) {                                      \
        int any = 0;                                                                  \
        for (size_t i = 0; i < count; i++)                                            \
            any |= name##_is_hard_##T(a[i], b[i], out[i]);                            \
        if (!any)                                                                     \
            return;                                                                   \
        fenv_t saved;                                                                 \
        fegetenv(&saved);                                                             \
        fesetenv(FE_DFL_ENV);                                                         \
        for (size_t i = 0; i < count; i++)                                            \
            if (name##_is_hard_##T(a[i], b[i], out[i]))                               \
                out[i] = (lane_##T)CALL(name##l, OPERANDS_##arity(a[i], b[i]));       \
        fesetenv(&saved);                                                             \
    }

#define LOAD(T, operand) load_##T((const lane_##T *)(operand) + i, count - i)
#define DEFINE_ROUTINE(T, name, arity, mode, accuracy)                                      \
    static void name##_##mode##_##T(void *out, const void *a, const void *b, const void *c, \
                                    size_t count) {                                         \
        (void)b, (void)c;                                                                   \
        for (size_t i = 0; i < count; i += LANES(T))                                        \
            store_##T((lane_##T *)out + i, count - i,                                       \
                      SLEEF_##T(name, accuracy)(OPERANDS_##arity(LOAD(T, a), LOAD(T, b)))); \
        name##_patch_##T(out, a, SECOND_##arity(a, b), count);                              \
    }

#define DEFINE_FOR_TYPE(T, name, arity, accuracy, fast_accuracy, condition) \
    DEFINE_PATCH(T, name, arity, condition)                                 \
    DEFINE_ROUTINE(T, name, arity, strict, accuracy)                        \
    DEFINE_ROUTINE(T, name, arity, fast, fast_accuracy)

#define DEFINE(op, ...) DEFINE_FOR_TYPE(F32, __VA_ARGS__) DEFINE_FOR_TYPE(F64, __VA_ARGS__)

FUNCTIONS(DEFINE)

#define ENTRY(op, name, ...) \
    [KERNEL_OP_##op] = {{name##_strict_F32, name##_fast_F32}, {name##_strict_F64, name##_fast_F64}},

const vm_maths_routines VM_JOIN(vm_maths_, ISA) = {{FUNCTIONS(ENTRY)}};
