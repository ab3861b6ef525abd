/* The data behind functions.h. */
#include "tests/interpreter/functions.h"

#include <float.h>
#include <math.h>
#include <string.h>

// clang-format off
static const function functions[UINT8_MAX + 1] = {
    [KERNEL_OP_EXP]       = {expl,    NULL,       1,   3.5, 3},
    [KERNEL_OP_EXP2]      = {exp2l,   NULL,       1,   3.5, 3},
    [KERNEL_OP_EXP10]     = {exp10l,  NULL,       1,   3.5, 3},
    [KERNEL_OP_EXPM1]     = {expm1l,  NULL,       1,   1,   3},
    [KERNEL_OP_LOG]       = {logl,    NULL,       1,   3.5, 3},
    [KERNEL_OP_LOG2]      = {log2l,   NULL,       1,   3.5, 3},
    [KERNEL_OP_LOG10]     = {log10l,  NULL,       1,   1,   3},
    [KERNEL_OP_LOG1P]     = {log1pl,  NULL,       1,   1,   2},
    [KERNEL_OP_POW]       = {NULL,    powl,       1,   1,   16},
    [KERNEL_OP_CBRT]      = {cbrtl,   NULL,       1,   3.5, 2},
    [KERNEL_OP_HYPOT]     = {NULL,    hypotl,     1,   3.5, 4},
    [KERNEL_OP_SIN]       = {sinl,    NULL,       1,   3.5, 4},
    [KERNEL_OP_COS]       = {cosl,    NULL,       1,   3.5, 4},
    [KERNEL_OP_TAN]       = {tanl,    NULL,       1,   3.5, 5},
    [KERNEL_OP_ASIN]      = {asinl,   NULL,       1,   3.5, 4},
    [KERNEL_OP_ACOS]      = {acosl,   NULL,       1,   3.5, 4},
    [KERNEL_OP_ATAN]      = {atanl,   NULL,       1,   3.5, 5},
    [KERNEL_OP_ATAN2]     = {NULL,    atan2l,     1,   3.5, 6},
    [KERNEL_OP_SINH]      = {sinhl,   NULL,       1,   3.5, 4},
    [KERNEL_OP_COSH]      = {coshl,   NULL,       1,   3.5, 4},
    [KERNEL_OP_TANH]      = {tanhl,   NULL,       1,   3.5, 5},
    [KERNEL_OP_ASINH]     = {asinhl,  NULL,       1,   1,   4},
    [KERNEL_OP_ACOSH]     = {acoshl,  NULL,       1,   1,   4},
    [KERNEL_OP_ATANH]     = {atanhl,  NULL,       1,   1,   5},
    [KERNEL_OP_ERF]       = {erfl,    NULL,       1,   1,   16},
    [KERNEL_OP_ERFC]      = {erfcl,   NULL,       1.5, 1.5, 16},
    [KERNEL_OP_TGAMMA]    = {tgammal, NULL,       1,   1,   16},
    [KERNEL_OP_LGAMMA]    = {lgammal, NULL,       1,   1,   INFINITY},
    [KERNEL_OP_FMOD]      = {NULL,    fmodl,      0,   0,   0},
    [KERNEL_OP_REMAINDER] = {NULL,    remainderl, 0,   0,   0},
};
// clang-format on

const function *find_function(const opcode *code) {
    if (strcmp(code->kind, "MATH") != 0)
        return NULL;
    CU_ASSERT_FATAL(functions[code->op].unary || functions[code->op].binary);
    return &functions[code->op];
}

static int below(int limit) {
    return (int)(random_bits() % (uint64_t)limit);
}

static double landmark(kernel_type type) {
    bool single = type == KERNEL_F32;
    double most = single ? FLT_MAX : DBL_MAX, least = single ? FLT_TRUE_MIN : DBL_TRUE_MIN;
    double normal = single ? FLT_MIN : DBL_MIN, epsilon = single ? FLT_EPSILON : DBL_EPSILON;
    double gamma_overflow = single ? 35.0401 : 171.624376956, lgamma_zero = 2.4570247382208006;
    double marks[] = {0,
                      INFINITY,
                      NAN,
                      0.5,
                      1,
                      2,
                      most,
                      normal,
                      least,
                      sqrt(most),
                      log(most),
                      log2(most),
                      log10(most),
                      log(least),
                      log(normal),
                      epsilon / 3,
                      epsilon / 2,
                      1 / epsilon,
                      gamma_overflow,
                      lgamma_zero};
    return marks[below(COUNT(marks))];
}

static double hard_operand(kernel_type type) {
    double sign = below(2) ? 1 : -1;
    double nudge = 1 + ldexp(random_fraction() - 0.5, -below(type == KERNEL_F32 ? 25 : 54));
    switch (below(10)) {
    case 0: return sign * landmark(type);
    case 1: return sign * landmark(type) * nudge;
    case 2: return sign * below(2 << below(12)) / 2 * (below(2) ? nudge : 1);
    case 3: return sign * (double)(M_PI_2l * (random_bits() >> below(64)));
    case 4: return sign * random_fraction() * (type == KERNEL_F32 ? 160 : 1100);
    case 5: return sign * ldexp(1 + random_fraction(), below(128) - 64);
    case 6:
    case 7: return sign * ldexp(1 + random_fraction(), below(16) - 10);
    default: return value_of(type, random_bits());
    }
}

void hard_operands(kernel_type type, uint64_t *a, uint64_t *b) {
    double x = hard_operand(type), y = hard_operand(type);
    int kind = below(8);
    if (kind == 0) /* x to the power y lies anywhere in the type's range */
        y = (2 * random_fraction() - 1) * (type == KERNEL_F32 ? 110 : 760) / log(fabs(x));
    if (kind == 1) /* x / y is whole, or half way between */
        y = 2 * x / (double)(1 + (random_bits() >> (4 + below(60))));
    *a = bits_of(type, x);
    *b = bits_of(type, y);
}
