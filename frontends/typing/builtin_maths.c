/* The functions of floats. Each comes in the manner of the library that names it. */
#include "frontends/typing/builtin.h"
#include "frontends/typing/scalar.h"

#include <math.h>

/* A variant is an opcode or the like, plus a manner. */
enum {
    OPCODE = 0xff,
    PLAIN = 0,        /* an f32 stays one, and any other real number becomes a weak f64 */
    UFUNC = 1 << 8,   /* the result is strong, and complex for a complex number */
    COMPLEX = 1 << 9, /* the argument is made complex */
};

enum { BIAS = 1023, FRACTION_BITS = 52 }; /* of an f64 */

static scalar_type float_type(const builtin_use *use, scalar_type given) {
    bool narrow = !given.weak && (given.type == KERNEL_F32 ||
                                  (use->variant & UFUNC && kernel_type_size(given.type) <= 2));
    return (scalar_type){narrow ? KERNEL_F32 : KERNEL_F64, !narrow && !(use->variant & UFUNC)};
}

/* Converts the real arguments to one type of float, and gives whether the result is weak. */
static bool take_floats(typer *t, const builtin_use *use, term *floats[3]) {
    const char *what = typer_format(t, "the argument of %s()", use->name);
    const value *first = scalar_real(t, use->at[0], what);
    scalar_type type = scalar_type_of(first);
    for (int i = 1; i < 3; i++) {
        const value *v = use->at[i] ? scalar_real(t, use->at[i], what) : NULL;
        type = v ? scalar_promote(type, scalar_type_of(v)) : type;
        floats[i] = v ? v->term : NULL;
    }
    type = float_type(use, type);
    floats[0] = term_convert(t, first->term, type.type);
    for (int i = 1; i < 3; i++)
        floats[i] = floats[i] ? term_convert(t, floats[i], type.type) : NULL;
    return type.weak;
}

static bool takes_complex(const builtin_use *use) {
    return use->variant & COMPLEX || (use->variant & UFUNC && use->at[0]->kind == VALUE_COMPLEX);
}

static const value *take_complex(typer *t, const builtin_use *use) {
    const value *v = use->at[0];
    v = complex_of(t, v->kind == VALUE_COMPLEX ? v : scalar_real(t, v, "the argument"));
    bool weak = float_type(use, scalar_type_of(v->items[0])).weak;
    return complex_make(t, v->items[0]->term, v->items[1]->term, weak);
}

static const value *function(typer *t, const builtin_use *use) {
    kernel_op op = (kernel_op)(use->variant & OPCODE);
    const value *z = takes_complex(use) ? complex_function(t, op, take_complex(t, use)) : NULL;
    if (z)
        return z;
    term *x[3];
    bool weak = take_floats(t, use, x);
    term *result = x[2]   ? term_append(t, TERM_PURE, op, x[2]->type, 3, x)
                   : x[1] ? term_binary(t, op, x[0], x[1])
                          : term_unary(t, op, x[0]);
    return value_number(t, result, weak);
}

/* IS_NAN, IS_INF or IS_FINITE. */
static const value *classify(typer *t, const builtin_use *use) {
    kernel_op op = (kernel_op)(use->variant & OPCODE);
    term *x[3];
    if (!takes_complex(use)) {
        take_floats(t, use, x);
        return value_number(t, term_unary(t, op, x[0]), !(use->variant & UFUNC));
    }
    const value *z = take_complex(t, use);
    for (int part = 0; part < 2; part++)
        x[part] = term_unary(t, op, z->items[part]->term);
    term *both =
        term_binary(t, op == KERNEL_OP_IS_FINITE ? KERNEL_OP_AND : KERNEL_OP_OR, x[0], x[1]);
    return value_number(t, both, !(use->variant & UFUNC));
}

static const value *logarithm(typer *t, const builtin_use *use) {
    term *x[3];
    bool weak = take_floats(t, use, x);
    term *result = term_unary(t, KERNEL_OP_LOG, x[0]);
    if (x[1])
        result = term_binary(t, KERNEL_OP_DIV, result, term_unary(t, KERNEL_OP_LOG, x[1]));
    if (x[1] && use->variant) { /* Lua is exact for these two bases */
        term *binary = term_unary(t, KERNEL_OP_LOG2, x[0]),
             *decimal = term_unary(t, KERNEL_OP_LOG10, x[0]);
        result = term_select(t, term_with(t, KERNEL_OP_EQ, x[1], 2), binary, result);
        result = term_select(t, term_with(t, KERNEL_OP_EQ, x[1], 10), decimal, result);
    }
    return value_number(t, result, weak);
}

static const value *arctangent(typer *t, const builtin_use *use) {
    term *x[3];
    bool weak = take_floats(t, use, x);
    return value_number(
        t, x[1] ? term_binary(t, KERNEL_OP_ATAN2, x[0], x[1]) : term_unary(t, KERNEL_OP_ATAN, x[0]),
        weak);
}

static const value *distance(typer *t, const builtin_use *use) {
    term *x[3];
    bool weak = take_floats(t, use, x);
    term *result = x[1] ? x[0] : term_unary(t, KERNEL_OP_ABS, x[0]);
    for (int i = 1; i < 3 && x[i]; i++)
        result = term_binary(t, KERNEL_OP_HYPOT, result, x[i]);
    return value_number(t, result, weak);
}

/* MUL gives radians, and DIV degrees. */
static const value *angle(typer *t, const builtin_use *use) {
    term *x[3];
    bool weak = take_floats(t, use, x);
    term *pi = term_float(t, term_type(x[0]), M_PI), *half = term_int(t, term_type(x[0]), 180);
    term *factor = (use->variant & OPCODE) == KERNEL_OP_MUL
                       ? term_binary(t, KERNEL_OP_DIV, pi, half)
                       : term_binary(t, KERNEL_OP_DIV, half, pi);
    return value_number(t, term_binary(t, KERNEL_OP_MUL, x[0], factor), weak);
}

/* The variant says whether the whole part comes first. */
static const value *split(typer *t, const builtin_use *use) {
    term *x[3];
    bool weak = take_floats(t, use, x);
    term *whole = term_unary(t, KERNEL_OP_TRUNC, x[0]), *zero = term_int(t, term_type(whole), 0);
    term *exact = term_binary(t, KERNEL_OP_EQ, x[0], whole);
    term *part = term_select(t, exact, zero, term_binary(t, KERNEL_OP_SUB, x[0], whole));
    if (use->variant & OPCODE)
        return value_results(
            t, scalar_is_float(use->at[0]) ? value_number(t, whole, weak) : use->at[0],
            value_number(t, part, weak));
    return value_results(t, value_number(t, term_binary(t, KERNEL_OP_COPYSIGN, part, x[0]), weak),
                         value_number(t, whole, weak));
}

static const value *sign_bit(typer *t, const builtin_use *use) {
    term *x[3];
    take_floats(t, use, x);
    term *unit = term_binary(t, KERNEL_OP_COPYSIGN, term_int(t, term_type(x[0]), 1), x[0]);
    return value_number(t, term_with(t, KERNEL_OP_LT, unit, 0), false);
}

/* Three factors reach from the least f64 to the greatest, and each is a power of two. */
static const value *scale(typer *t, const builtin_use *use) {
    enum { REACH = 2100 };
    term *x[3];
    bool weak = take_floats(t, &(builtin_use){use->name, use->variant, {use->at[0]}, NULL}, x);
    term *rest = scalar_index(t, use->at[1], "the exponent");
    rest = term_with(t, KERNEL_OP_MAX, term_with(t, KERNEL_OP_MIN, rest, REACH), -REACH);
    term *result = term_convert(t, x[0], KERNEL_F64);
    for (int factors = 3; factors > 0; factors--) {
        term *power = term_with(t, KERNEL_OP_DIV, rest, factors);
        term *bits =
            term_with(t, KERNEL_OP_SHL, term_with(t, KERNEL_OP_ADD, power, BIAS), FRACTION_BITS);
        result = term_binary(t, KERNEL_OP_MUL, result, term_bitcast(t, bits, KERNEL_F64));
        rest = term_binary(t, KERNEL_OP_SUB, rest, power);
    }
    return value_number(t, term_convert(t, result, term_type(x[0])), weak);
}

/* EXP or EXP2 says which base. Equal arguments go apart, since two infinities have no gap. */
static const value *add_logarithms(typer *t, const builtin_use *use) {
    term *x[3];
    bool weak = take_floats(t, use, x);
    kernel_op op = (kernel_op)(use->variant & OPCODE);
    kernel_type type = term_type(x[0]);
    term *gap = term_unary(t, KERNEL_OP_ABS, term_binary(t, KERNEL_OP_SUB, x[0], x[1]));
    gap = term_select(t, term_binary(t, KERNEL_OP_EQ, x[0], x[1]), term_int(t, type, 0), gap);
    term *rest =
        term_unary(t, KERNEL_OP_LOG1P, term_unary(t, op, term_unary(t, KERNEL_OP_NEG, gap)));
    if (op == KERNEL_OP_EXP2)
        rest = term_binary(t, KERNEL_OP_MUL, rest, term_float(t, type, M_LOG2E));
    term *greater = term_binary(t, KERNEL_OP_MAX, x[0], x[1]);
    return value_number(t, term_binary(t, KERNEL_OP_ADD, greater, rest), weak);
}

static const value *heaviside(typer *t, const builtin_use *use) {
    term *x[3];
    bool weak = take_floats(t, use, x);
    term *step = term_convert(t, term_with(t, KERNEL_OP_GT, x[0], 0), term_type(x[0]));
    step = term_select(t, term_unary(t, KERNEL_OP_IS_NAN, x[0]), x[0], step);
    return value_number(t, term_select(t, term_with(t, KERNEL_OP_EQ, x[0], 0), x[1], step), weak);
}

static const value *is_close(typer *t, const builtin_use *use) {
    term *x[4];
    for (int i = 0; i < 4; i++)
        x[i] = use->at[i] ? scalar_cast(t, use->at[i], KERNEL_F64)
                          : term_float(t, KERNEL_F64, i == 2 ? 1e-9 : 0);
    term *gap = term_unary(t, KERNEL_OP_ABS, term_binary(t, KERNEL_OP_SUB, x[0], x[1]));
    term *size = term_unary(t, KERNEL_OP_ABS, x[0]);
    size = term_binary(t, KERNEL_OP_MAX, size, term_unary(t, KERNEL_OP_ABS, x[1]));
    term *allowed = term_binary(t, KERNEL_OP_MAX, term_binary(t, KERNEL_OP_MUL, size, x[2]), x[3]);
    term *near = term_binary(t, KERNEL_OP_LE, gap, allowed);
    near = term_binary(t, KERNEL_OP_AND, near, term_unary(t, KERNEL_OP_IS_FINITE, size));
    return value_number(
        t, term_binary(t, KERNEL_OP_OR, near, term_binary(t, KERNEL_OP_EQ, x[0], x[1])), true);
}

/* ---- The bits of floats ---- */

/* The float that is one further from zero than x, or with -1 one nearer. */
static term *neighbour(typer *t, term *x, int steps) {
    term *bits = term_bitcast(t, x, term_type(x) == KERNEL_F32 ? KERNEL_U32 : KERNEL_U64);
    return term_bitcast(t, term_with(t, KERNEL_OP_ADD, bits, steps), term_type(x));
}

static const value *next_after(typer *t, const builtin_use *use) {
    term *x[3];
    bool weak = take_floats(t, use, x);
    term *zero = term_with(t, KERNEL_OP_EQ, x[0], 0),
         *up = term_binary(t, KERNEL_OP_LT, x[0], x[1]);
    term *outward = term_binary(t, KERNEL_OP_EQ, up, term_with(t, KERNEL_OP_GT, x[0], 0));
    outward = term_binary(t, KERNEL_OP_OR, outward, zero);
    term *from = term_select(t, zero, term_binary(t, KERNEL_OP_COPYSIGN, x[0], x[1]), x[0]);
    term *further = neighbour(t, from, 1);
    term *next = term_select(t, outward, further, neighbour(t, from, -1));
    term *differ = term_binary(t, KERNEL_OP_OR, up, term_binary(t, KERNEL_OP_GT, x[0], x[1]));
    term *still = term_select(t, term_unary(t, KERNEL_OP_IS_NAN, x[0]), x[0], x[1]);
    return value_number(t, term_select(t, differ, next, still), weak);
}

/* NumPy's has the sign of x. Python's is finite for the greatest float, and infinite for inf. */
static const value *spacing(typer *t, const builtin_use *use) {
    term *x[3];
    bool weak = take_floats(t, use, x);
    term *size = term_unary(t, KERNEL_OP_ABS, x[0]), *above = neighbour(t, size, 1);
    term *gap = term_binary(t, KERNEL_OP_SUB, above, size), *usual, *other;
    if (use->variant & UFUNC) {
        usual = term_with(t, KERNEL_OP_GE, x[0], 0);
        other = term_unary(t, KERNEL_OP_NEG, gap);
    } else {
        usual = term_unary(t, KERNEL_OP_IS_FINITE, gap);
        other = term_binary(t, KERNEL_OP_SUB, size, neighbour(t, size, -1));
    }
    return value_number(t, term_select(t, usual, gap, other), weak);
}

/* A small number is scaled up first, so that it is not subnormal. */
static const value *fraction_and_exponent(typer *t, const builtin_use *use) {
    enum { LIFT = 60 };
    term *x[3];
    bool weak = take_floats(t, use, x);
    term *real = term_convert(t, x[0], KERNEL_F64), *zero = term_i64(t, 0);
    term *small = term_with(t, KERNEL_OP_LT, term_unary(t, KERNEL_OP_ABS, real), 1);
    real = term_select(t, small, term_with(t, KERNEL_OP_MUL, real, INT64_C(1) << LIFT), real);
    term *bits = term_bitcast(t, real, KERNEL_I64);
    term *power = term_with(t, KERNEL_OP_SHR, bits, FRACTION_BITS);
    power = term_with(t, KERNEL_OP_SUB, term_with(t, KERNEL_OP_AND, power, 2 * BIAS + 1), BIAS - 1);
    bits = term_binary(t, KERNEL_OP_SUB, bits, term_with(t, KERNEL_OP_SHL, power, FRACTION_BITS));
    power = term_binary(t, KERNEL_OP_SUB, power, term_select(t, small, term_i64(t, LIFT), zero));
    term *fraction = term_convert(t, term_bitcast(t, bits, KERNEL_F64), term_type(x[0]));
    term *usual = term_unary(t, KERNEL_OP_IS_FINITE, x[0]);
    usual = term_binary(t, KERNEL_OP_AND, usual, term_with(t, KERNEL_OP_NE, x[0], 0));
    const value *first = value_number(t, term_select(t, usual, fraction, x[0]), weak);
    return value_results(t, first, value_number(t, term_select(t, usual, power, zero), true));
}

/* ---- Complex numbers ---- */

static const value *phase(typer *t, const builtin_use *use) {
    const value *z = take_complex(t, use);
    return value_with_term(t, z->items[0],
                           term_binary(t, KERNEL_OP_ATAN2, z->items[1]->term, z->items[0]->term));
}

static const value *polar(typer *t, const builtin_use *use) {
    const value *size = complex_abs(t, take_complex(t, use));
    return value_results(t, size, phase(t, use));
}

static const value *rectangular(typer *t, const builtin_use *use) {
    term *x[3];
    bool weak = take_floats(t, use, x);
    term *real = term_binary(t, KERNEL_OP_MUL, x[0], term_unary(t, KERNEL_OP_COS, x[1]));
    return complex_make(
        t, real, term_binary(t, KERNEL_OP_MUL, x[0], term_unary(t, KERNEL_OP_SIN, x[1])), weak);
}

// clang-format off
#define MATH(name, parameters, op) {"math." name, function, parameters, KERNEL_OP_##op}
#define NUMPY(name, parameters, op) {"numpy." name, function, parameters, KERNEL_OP_##op | UFUNC}
#define LUA(name, op) {"lua.math." name, function, "x", KERNEL_OP_##op}
#define BOTH(name, parameters, op) MATH(name, parameters, op), NUMPY(name, parameters, op)
#define INVERSE(name, parameters, op) MATH("a" name, parameters, op), NUMPY("arc" name, parameters, op)
#define ALL(name, op) BOTH(name, "x", op), {"cmath." name, function, "z", KERNEL_OP_##op | COMPLEX}
#define TEST(name, op) \
    {"math." name, classify, "x", KERNEL_OP_##op}, \
    {"numpy." name, classify, "x", KERNEL_OP_##op | UFUNC}, \
    {"cmath." name, classify, "z", KERNEL_OP_##op | COMPLEX}

const builtin builtin_maths[] = {
    ALL("sqrt", SQRT), ALL("exp", EXP), ALL("log10", LOG10),
    ALL("sin", SIN), ALL("cos", COS), ALL("tan", TAN),
    ALL("sinh", SINH), ALL("cosh", COSH), ALL("tanh", TANH),
    BOTH("exp2", "x", EXP2), BOTH("expm1", "x", EXPM1), BOTH("cbrt", "x", CBRT),
    BOTH("log2", "x", LOG2), BOTH("log1p", "x", LOG1P),
    BOTH("fabs", "x", ABS), BOTH("copysign", "x y", COPYSIGN),
    INVERSE("sin", "x", ASIN), INVERSE("cos", "x", ACOS), INVERSE("tan", "x", ATAN),
    INVERSE("sinh", "x", ASINH), INVERSE("cosh", "x", ACOSH), INVERSE("tanh", "x", ATANH),
    INVERSE("tan2", "y x", ATAN2),
    MATH("erf", "x", ERF), MATH("erfc", "x", ERFC),
    MATH("gamma", "x", TGAMMA), MATH("lgamma", "x", LGAMMA),
    MATH("pow", "x y", POW), MATH("fmod", "x y", FMOD), MATH("remainder", "x y", REMAINDER),
    MATH("fma", "x y z", FMA),
    NUMPY("log", "x", LOG), NUMPY("hypot", "x y", HYPOT), NUMPY("rint", "x", RINT),
    NUMPY("float_power", "x y", POW),
    LUA("sqrt", SQRT), LUA("exp", EXP), LUA("sin", SIN), LUA("cos", COS), LUA("tan", TAN),
    LUA("asin", ASIN), LUA("acos", ACOS),
    LUA("sinh", SINH), LUA("cosh", COSH), LUA("tanh", TANH), LUA("log10", LOG10),
    TEST("isnan", IS_NAN), TEST("isinf", IS_INF), TEST("isfinite", IS_FINITE),
    {"math.log", logarithm, "x ? base", false},
    {"math.hypot", distance, "x ? y z", PLAIN},
    {"math.radians", angle, "x", KERNEL_OP_MUL},
    {"math.degrees", angle, "x", KERNEL_OP_DIV},
    {"math.modf", split, "x", false},
    {"math.ldexp", scale, "x i", PLAIN},
    {"math.isclose", is_close, "a b ? rel_tol abs_tol", PLAIN},
    {"math.nextafter", next_after, "x y", PLAIN},
    {"math.ulp", spacing, "x", PLAIN},
    {"math.frexp", fraction_and_exponent, "x", PLAIN},
    {"numpy.nextafter", next_after, "x1 x2", UFUNC},
    {"numpy.spacing", spacing, "x", UFUNC},
    {"numpy.frexp", fraction_and_exponent, "x", UFUNC},
    {"numpy.modf", split, "x", UFUNC},
    {"numpy.heaviside", heaviside, "x1 x2", UFUNC},
    {"numpy.logaddexp", add_logarithms, "x1 x2", KERNEL_OP_EXP | UFUNC},
    {"numpy.logaddexp2", add_logarithms, "x1 x2", KERNEL_OP_EXP2 | UFUNC},
    {"numpy.radians", angle, "x", KERNEL_OP_MUL | UFUNC},
    {"numpy.deg2rad", angle, "x", KERNEL_OP_MUL | UFUNC},
    {"numpy.degrees", angle, "x", KERNEL_OP_DIV | UFUNC},
    {"numpy.rad2deg", angle, "x", KERNEL_OP_DIV | UFUNC},
    {"numpy.signbit", sign_bit, "x", UFUNC},
    {"numpy.ldexp", scale, "x i", UFUNC},
    {"numpy.angle", phase, "z", UFUNC},
    {"cmath.log", function, "z", KERNEL_OP_LOG | COMPLEX},
    {"cmath.phase", phase, "z", COMPLEX},
    {"cmath.polar", polar, "z", COMPLEX},
    {"cmath.rect", rectangular, "r phi", PLAIN},
    {"lua.math.log", logarithm, "x ? base", true},
    {"lua.math.atan", arctangent, "y ? x", PLAIN},
    {"lua.math.pow", function, "x y", KERNEL_OP_POW},
    {"lua.math.rad", angle, "x", KERNEL_OP_MUL},
    {"lua.math.deg", angle, "x", KERNEL_OP_DIV},
    {"lua.math.modf", split, "x", true},
    {"lua.math.ldexp", scale, "x i", PLAIN},
    {0},
};
// clang-format on
