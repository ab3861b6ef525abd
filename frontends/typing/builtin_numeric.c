/* The builtins that take integers as well as floats, and keep them so. */
#include "frontends/typing/builtin.h"
#include "frontends/typing/infer.h"
#include "frontends/typing/object.h"
#include "frontends/typing/scalar.h"
#include "frontends/typing/sequence.h"
#include "frontends/typing/tile/tile.h"

#include <math.h>

/* A variant is an opcode or an operation, plus these. */
enum { WHICH = 0xff, UFUNC = 1 << 8, KEEPS_NAN = 1 << 9 };

static const value *strengthen(typer *t, const value *leaf, void *context) {
    (void)context;
    return leaf->weak ? value_number(t, leaf->term, false) : leaf;
}

/* What a ufunc gives is never weak. */
static const value *result_of(typer *t, const builtin_use *use, const value *v) {
    return use->variant & UFUNC ? value_map(t, v, strengthen, NULL) : v;
}

static const value *real_argument(typer *t, const builtin_use *use, int index) {
    return scalar_real(t, use->at[index], typer_format(t, "the argument of %s()", use->name));
}

/* Promotes two real numbers to a type that has an order. */
static scalar_type promote(typer *t, const value *a, const value *b, term *pair[2]) {
    scalar_type type = scalar_promote(scalar_type_of(a), scalar_type_of(b));
    type.type = type.type == KERNEL_BOOL ? KERNEL_I64 : type.type;
    pair[0] = scalar_adapt(t, a, type);
    pair[1] = scalar_adapt(t, b, type);
    return type;
}

/* ---- Operators by name ---- */

static const value *operation(typer *t, const builtin_use *use) {
    const value *a = use->at[0], *b = use->at[1];
    if (use->variant & UFUNC && !scalar_is_numeric(t, a))
        a = real_argument(t, use, 0);
    /* NumPy has no negative powers of integers. */
    if (use->variant == (KERNEL_POWER | UFUNC) && b->weak)
        a = result_of(t, use, a);
    return result_of(t, use, operator_apply(t, (kernel_operation)(use->variant & WHICH), a, b));
}

static const value *logical(typer *t, const builtin_use *use) {
    term *a = value_truth(t, use->at[0]);
    return value_number(t, term_binary(t, (kernel_op)use->variant, a, value_truth(t, use->at[1])),
                        false);
}

static const value *quotient_and_remainder(typer *t, const builtin_use *use) {
    const value *quotient = operator_apply(t, KERNEL_FLOOR_DIVIDE, use->at[0], use->at[1]);
    return result_of(
        t, use,
        value_results(t, quotient, operator_apply(t, KERNEL_MODULO, use->at[0], use->at[1])));
}

static const value *truncated_remainder(typer *t, const builtin_use *use) {
    term *x[2];
    const value *a = real_argument(t, use, 0);
    scalar_type type = promote(t, a, real_argument(t, use, 1), x);
    term *rest =
        term_binary(t, vm_is_float(type.type) ? KERNEL_OP_FMOD : KERNEL_OP_REM, x[0], x[1]);
    return result_of(t, use, value_number(t, rest, type.weak));
}

static const value *square(typer *t, const builtin_use *use) {
    return result_of(t, use, operator_apply(t, KERNEL_MULTIPLY, use->at[0], use->at[0]));
}

static const value *reciprocal(typer *t, const builtin_use *use) {
    if (use->at[0]->kind == VALUE_NUMBER && !scalar_is_float(use->at[0]))
        return typer_fail(t, "the reciprocal of an integer is 0\nwrite 1 / x");
    return result_of(t, use, operator_apply(t, KERNEL_DIVIDE, value_int(t, 1), use->at[0]));
}

static const value *absolute(typer *t, const builtin_use *use) {
    if (use->at[0]->kind == VALUE_TILE)
        return tiled_call(t, "abs", use->at[0], NULL);
    if (use->at[0]->kind == VALUE_COMPLEX)
        return result_of(t, use, complex_abs(t, use->at[0]));
    const value *v = operator_apply(t, KERNEL_PLUS, real_argument(t, use, 0), NULL);
    if (scalar_is_wide(v))
        return v->term->wide < 0 ? operator_apply(t, KERNEL_NEGATE, v, NULL) : v;
    return result_of(t, use, value_with_term(t, v, term_unary(t, KERNEL_OP_ABS, v->term)));
}

static const value *sign(typer *t, const builtin_use *use) {
    term *x = operator_apply(t, KERNEL_PLUS, real_argument(t, use, 0), NULL)->term;
    kernel_type type = term_type(x);
    term *zero = term_int(t, type, 0);
    term *rest = term_select(t, term_binary(t, KERNEL_OP_EQ, x, zero), zero, x);
    rest = term_select(t, term_binary(t, KERNEL_OP_LT, x, zero), term_int(t, type, -1), rest);
    return value_number(
        t, term_select(t, term_binary(t, KERNEL_OP_GT, x, zero), term_int(t, type, 1), rest),
        false);
}

static const value *conjugate(typer *t, const builtin_use *use) {
    const value *z = use->at[0];
    if (z->kind != VALUE_COMPLEX)
        return result_of(t, use, real_argument(t, use, 0));
    const value *imaginary = operator_apply(t, KERNEL_NEGATE, z->items[1], NULL);
    return result_of(t, use, value_pair(t, VALUE_COMPLEX, z->items[0], imaginary));
}

static const value *part(typer *t, const builtin_use *use) {
    return member_get(t, use->at[0], value_string(t, use->variant ? "imag" : "real"), true);
}

/* ---- The least and the greatest ---- */

/* Whether a constant is the same number in another's type. Choosing between them then narrows
 * nothing, and max(x, 0.0) stays an f32. */
static bool suits(typer *t, const value *constant, const value *other) {
    return constant->weak && !other->weak && term_is_constant(constant->term) &&
           scalar_is_float(constant) <= scalar_is_float(other) && !scalar_is_bool(other) &&
           term_equals(term_convert(t, constant->term, term_type(other->term)),
                       term_real(constant->term));
}

/* Whether a u64 meets a weak integer that may be negative, so that no one type holds both. */
static bool straddle(const value *u64, const value *other) {
    return term_type(u64->term) == KERNEL_U64 && other->weak &&
           term_type(other->term) == KERNEL_I64 && !other->term->natural;
}

/* The lesser of those always fits the signed type, and the greater the unsigned one. */
static const value *extreme_across_signs(typer *t, kernel_op op, const value *u64,
                                         const value *other) {
    bool lesser = op == KERNEL_OP_MIN;
    const value *kept = lesser ? other : u64, *rival = lesser ? u64 : other;
    const value *beyond = compare_values(t, lesser ? KERNEL_LESS : KERNEL_GREATER, rival, kept);
    term *converted = term_convert(t, rival->term, term_type(kept->term));
    return merge_choose(t, beyond->term, value_number(t, converted, kept->weak), kept);
}

/* The first is kept unless the second is beyond it, as Python and Lua both do. */
static const value *keep_extreme(typer *t, const value *a, const value *b, const void *context) {
    kernel_op op = (kernel_op)((const builtin_use *)context)->variant;
    a = value_present(t, a);
    b = value_present(t, b);
    if (a->kind == VALUE_TILE || b->kind == VALUE_TILE)
        return tiled_call(t, op == KERNEL_OP_MIN ? "minimum" : "maximum", a, b);
    bool reals = scalar_is_real(t, a) && scalar_is_real(t, b);
    if (!reals || (scalar_is_bool(a) && scalar_is_bool(b))) {
        const value *beyond =
            compare_values(t, op == KERNEL_OP_MIN ? KERNEL_LESS : KERNEL_GREATER, b, a);
        return merge_choose(t, beyond->term, b, a);
    }
    if (straddle(a, b) || straddle(b, a))
        return straddle(a, b) ? extreme_across_signs(t, op, a, b)
                              : extreme_across_signs(t, op, b, a);
    scalar_type type = suits(t, a, b)   ? scalar_type_of(b)
                       : suits(t, b, a) ? scalar_type_of(a)
                                        : scalar_merge(t, a, b);
    term *x = term_convert(t, a->term, type.type);
    return value_number(t, term_binary(t, op, x, term_convert(t, b->term, type.type)), type.weak);
}

static const value *extreme(typer *t, const builtin_use *use) {
    const value *all = use->rest;
    if (all->count == 1 && !t->rules->multiple_results)
        all = all->items[0];
    return loop_fold(t, all, NULL, (loop_operator){keep_extreme, use});
}

static const value *extreme_of_two(typer *t, int variant, const value *a, const value *b) {
    term *x[2];
    kernel_op op = (kernel_op)(variant & WHICH);
    kernel_type type = promote(t, a, b, x).type;
    term *result = term_binary(t, op, x[1], x[0]);
    if (vm_is_float(type)) {
        term *tested = variant & KEEPS_NAN ? x[0] : x[1];
        result = term_select(t, term_binary(t, KERNEL_OP_NE, tested, tested), x[0], result);
    }
    if (scalar_is_bool(a) && scalar_is_bool(b))
        result = term_convert(t, result, KERNEL_BOOL);
    return value_number(t, result, false);
}

static const value *elementwise_extreme(typer *t, const builtin_use *use) {
    const value *a = real_argument(t, use, 0);
    return extreme_of_two(t, use->variant, a, real_argument(t, use, 1));
}

static const value *keep_extreme_or_nan(typer *t, const value *a, const value *b,
                                        const void *context) {
    const builtin_use *use = context;
    return elementwise_extreme(t, &(builtin_use){use->name, use->variant, {a, b}, NULL});
}

static const value *extreme_element(typer *t, const builtin_use *use) {
    return loop_fold(t, use->at[0], NULL, (loop_operator){keep_extreme_or_nan, use});
}

static const value *clip(typer *t, const builtin_use *use) {
    const value *v = real_argument(t, use, 0);
    for (int i = 1; i < 3; i++)
        if (use->at[i])
            v = extreme_of_two(t, (i == 1 ? KERNEL_OP_MAX : KERNEL_OP_MIN) | KEEPS_NAN, v,
                               real_argument(t, use, i));
    return v;
}

static const value *where(typer *t, const builtin_use *use) {
    term *condition = value_truth(t, use->at[0]), *x[2];
    const value *a = use->at[1], *b = use->at[2];
    if (!scalar_is_real(t, a) || !scalar_is_real(t, b) || (scalar_is_bool(a) && scalar_is_bool(b)))
        return merge_choose(t, condition, a, b);
    promote(t, a, b, x);
    return value_number(t, term_select(t, condition, x[0], x[1]), false);
}

/* ---- Rounding ---- */

static const value *whole(typer *t, const builtin_use *use) {
    const value *v = real_argument(t, use, 0);
    if (scalar_is_float(v))
        v = value_with_term(t, v, term_unary(t, (kernel_op)(use->variant & WHICH), v->term));
    if (use->variant & UFUNC)
        return result_of(t, use, v);
    return scalar_is_wide(v) ? v : value_number(t, scalar_cast(t, v, KERNEL_I64), true);
}

/* NumPy rounds the scaled float. Python rounds the exact product, so what the scaling lost decides
 * its ties. */
static term *round_float(typer *t, term *x, int64_t digits, bool exactly) {
    term *power = term_float(t, term_type(x), pow(10, fabs((double)digits)));
    term *scaled = term_binary(t, digits < 0 ? KERNEL_OP_DIV : KERNEL_OP_MUL, x, power);
    term *rounded = term_unary(t, KERNEL_OP_RINT, scaled),
         *minus = term_unary(t, KERNEL_OP_NEG, scaled);
    if (exactly) {
        term *lost =
            term_append(t, TERM_PURE, KERNEL_OP_FMA, x->type, 3,
                        digits < 0 ? (term *[]){minus, power, x} : (term *[]){x, power, minus});
        term *gap = term_unary(t, KERNEL_OP_ABS, term_binary(t, KERNEL_OP_ADD, rounded, minus));
        term *tie = term_with(t, KERNEL_OP_EQ, term_with(t, KERNEL_OP_MUL, gap, 2), 1);
        term *up = term_unary(t, KERNEL_OP_CEIL, scaled),
             *down = term_unary(t, KERNEL_OP_FLOOR, scaled);
        down = term_select(t, term_with(t, KERNEL_OP_LT, lost, 0), down, rounded);
        rounded = term_select(t, tie, term_select(t, term_with(t, KERNEL_OP_GT, lost, 0), up, down),
                              rounded);
    }
    term *result = term_binary(t, digits < 0 ? KERNEL_OP_MUL : KERNEL_OP_DIV, rounded, power);
    term *fine = term_with(t, KERNEL_OP_LT, term_unary(t, KERNEL_OP_ABS, scaled), INT64_C(1) << 53);
    return term_select(t, fine, result, x);
}

static term *round_integer(typer *t, term *x, int64_t unit) {
    term *units = term_with(t, KERNEL_OP_FLOOR_DIV, x, unit);
    term *rest = term_with(t, KERNEL_OP_FLOOR_MOD, x, unit);
    rest = term_binary(t, KERNEL_OP_ADD, rest, term_with(t, KERNEL_OP_AND, units, 1));
    term *up = term_convert(t, term_with(t, KERNEL_OP_GT, rest, unit / 2), KERNEL_I64);
    return term_with(t, KERNEL_OP_MUL, term_binary(t, KERNEL_OP_ADD, units, up), unit);
}

static const value *round_to(typer *t, const builtin_use *use) {
    enum { MOST_DIGITS = 18 };
    if (!use->at[1])
        return whole(t, use);
    const value *v = result_of(t, use, real_argument(t, use, 0));
    int64_t digits = pin_integer(t, use->at[1], "the number of digits");
    if (digits < -MOST_DIGITS || digits > MOST_DIGITS)
        return typer_fail(t, "a kernel rounds to at most %d digits either way", MOST_DIGITS);
    if (scalar_is_float(v))
        return value_with_term(t, v, round_float(t, v->term, digits, v->weak));
    if (digits >= 0)
        return v;
    term *x = term_convert(t, v->term, KERNEL_I64);
    return value_with_term(t, v,
                           term_convert(t, round_integer(t, x, (int64_t)pow(10, (double)-digits)),
                                        term_type(v->term)));
}

static const value *to_integer(typer *t, const builtin_use *use) {
    const value *v = use->at[0];
    if (!scalar_is_float(v))
        return scalar_is_real(t, v) ? v : &value_none;
    term *x = term_convert(t, v->term, KERNEL_I64);
    const value *integer = value_number(t, x, true);
    return merge_choose(t, compare_values(t, KERNEL_EQUAL, integer, v)->term, integer, &value_none);
}

/* ---- Integers ---- */

static term *integer_argument(typer *t, const builtin_use *use, int index) {
    return scalar_index(t, use->at[index], typer_format(t, "the argument of %s()", use->name));
}

static const value *below_unsigned(typer *t, const builtin_use *use) {
    term *a = term_convert(t, integer_argument(t, use, 0), KERNEL_U64);
    term *b = term_convert(t, integer_argument(t, use, 1), KERNEL_U64);
    return value_number(t, term_binary(t, KERNEL_OP_LT, a, b), true);
}

static const value *count_bits(typer *t, const builtin_use *use) {
    const value *v = absolute(t, use);
    if (!vm_is_integer(term_type(v->term)))
        return typer_fail(t, "only an integer has bits to count, and this is %s", value_name(t, v));
    return value_number(t, term_convert(t, term_unary(t, KERNEL_OP_POPCOUNT, v->term), KERNEL_I64),
                        true);
}

/* REM gives the greatest common divisor, and MUL the least common multiple. */
static const value *common(typer *t, const builtin_use *use) {
    term *x[2], *cells[2];
    for (int i = 0; i < 2; i++) {
        x[i] = term_unary(t, KERNEL_OP_ABS, integer_argument(t, use, i));
        cells[i] = term_cell(t, term_convert(t, x[i], KERNEL_U64));
    }
    term_loop loop = term_begin_loop(t);
    term_jump(t, term_with(t, KERNEL_OP_EQ, cells[1], 0), loop.exit);
    term_assign_all(t, 2, cells,
                    (term *[]){cells[1], term_binary(t, KERNEL_OP_REM, cells[0], cells[1])});
    term_end_loop(t, loop);
    term *result = term_convert(t, term_read(t, cells[0]), KERNEL_I64);
    if ((use->variant & WHICH) == KERNEL_OP_MUL) {
        term *share = term_binary(t, KERNEL_OP_DIV, x[0], term_with(t, KERNEL_OP_MAX, result, 1));
        result = term_binary(t, KERNEL_OP_MUL, share, x[1]);
    }
    return result_of(t, use, value_number(t, result, true));
}

/* The ways to take k of n: in order, or with a variant in any. Each trip multiplies by the next
 * factor and divides by the trip's number, in two parts so that only a result can overflow. */
static const value *arrangements(typer *t, const builtin_use *use) {
    term *n = integer_argument(t, use, 0), *k = use->at[1] ? integer_argument(t, use, 1) : n;
    term_check(t, term_with(t, KERNEL_OP_GE, term_binary(t, KERNEL_OP_MIN, n, k), 0),
               t->rules->value_error, typer_format(t, "%s() takes no negative number", use->name));
    term *possible = term_binary(t, KERNEL_OP_LE, k, n), *one = term_i64(t, 1);
    if (use->variant)
        k = term_binary(t, KERNEL_OP_MIN, k, term_binary(t, KERNEL_OP_SUB, n, k));
    k = term_select(t, possible, k, term_i64(t, 0));
    term *ways = term_cell(t, term_convert(t, possible, KERNEL_I64));
    term *taken = term_cell(t, term_i64(t, 0));
    term_loop loop = term_begin_loop(t);
    term_jump(t, term_binary(t, KERNEL_OP_GE, taken, k), loop.exit);
    term *factor = term_binary(t, KERNEL_OP_SUB, n, taken);
    term *trip = term_with(t, KERNEL_OP_ADD, taken, 1), *divisor = use->variant ? trip : one;
    term *share = term_binary(t, KERNEL_OP_DIV, ways, divisor);
    term *rest =
        term_binary(t, KERNEL_OP_MUL, term_binary(t, KERNEL_OP_REM, ways, divisor), factor);
    rest = term_binary(t, KERNEL_OP_DIV, rest, divisor);
    term *room = term_binary(t, KERNEL_OP_SUB, term_i64(t, INT64_MAX), rest);
    term_check(t, term_binary(t, KERNEL_OP_LE, share, term_binary(t, KERNEL_OP_DIV, room, factor)),
               t->rules->overflow_error, typer_format(t, "%s() is beyond 64 bits", use->name));
    term *next = term_binary(t, KERNEL_OP_ADD, term_binary(t, KERNEL_OP_MUL, share, factor), rest);
    term_assign_all(t, 2, (term *[]){ways, taken}, (term *[]){next, trip});
    term_end_loop(t, loop);
    return value_number(t, term_read(t, ways), true);
}

/* The float's root is never too small, and at most 1 too large. */
static const value *integer_root(typer *t, const builtin_use *use) {
    term *x = integer_argument(t, use, 0);
    term_check(t, term_with(t, KERNEL_OP_GE, x, 0), t->rules->value_error,
               "isqrt() argument must be nonnegative");
    term *root =
        term_convert(t, term_unary(t, KERNEL_OP_SQRT, term_convert(t, x, KERNEL_F64)), KERNEL_I64);
    term *over = term_binary(t, KERNEL_OP_GT, term_binary(t, KERNEL_OP_MUL, root, root), x);
    return value_number(t, term_binary(t, KERNEL_OP_SUB, root, term_convert(t, over, KERNEL_I64)),
                        true);
}

// clang-format off
#define BINARY(name, which) {"numpy." name, operation, "x1 x2", KERNEL_##which | UFUNC}
#define UNARY(name, which) {"numpy." name, operation, "x", KERNEL_##which | UFUNC}
#define WHOLE(name, op) \
    {"math." name, whole, "x", KERNEL_OP_##op}, {"numpy." name, whole, "x", KERNEL_OP_##op | UFUNC}

const builtin builtin_numeric[] = {
    BINARY("add", ADD), BINARY("subtract", SUBTRACT), BINARY("multiply", MULTIPLY),
    BINARY("divide", DIVIDE), BINARY("floor_divide", FLOOR_DIVIDE), BINARY("remainder", MODULO),
    BINARY("power", POWER),
    BINARY("bitwise_and", BIT_AND), BINARY("bitwise_or", BIT_OR), BINARY("bitwise_xor", BIT_XOR),
    BINARY("left_shift", SHIFT_LEFT), BINARY("right_shift", SHIFT_RIGHT),
    BINARY("equal", EQUAL), BINARY("not_equal", NOT_EQUAL),
    BINARY("less", LESS), BINARY("less_equal", LESS_EQUAL),
    BINARY("greater", GREATER), BINARY("greater_equal", GREATER_EQUAL),
    UNARY("negative", NEGATE), UNARY("positive", PLUS), UNARY("invert", INVERT),
    UNARY("logical_not", NOT),
    WHOLE("floor", FLOOR), WHOLE("ceil", CEIL), WHOLE("trunc", TRUNC),
    {"builtins.abs", absolute, "x", 0},
    {"builtins.min", extreme, "*", KERNEL_OP_MIN},
    {"builtins.max", extreme, "*", KERNEL_OP_MAX},
    {"builtins.pow", operation, "base exp", KERNEL_POWER},
    {"builtins.divmod", quotient_and_remainder, "x y", 0},
    {"builtins.round", round_to, "number ? ndigits", KERNEL_OP_RINT},
    {"math.gcd", common, "a b", KERNEL_OP_REM},
    {"math.lcm", common, "a b", KERNEL_OP_MUL},
    {"math.factorial", arrangements, "n", false},
    {"math.perm", arrangements, "n ? k", false},
    {"math.comb", arrangements, "n k", true},
    {"math.isqrt", integer_root, "n", 0},
    {"cmath.conjugate", conjugate, "z", 0},
    {"numpy.absolute", absolute, "x", UFUNC},
    {"numpy.sign", sign, "x", UFUNC},
    {"numpy.square", square, "x", UFUNC},
    {"numpy.reciprocal", reciprocal, "x", UFUNC},
    {"numpy.conjugate", conjugate, "x", UFUNC},
    {"numpy.real", part, "val", false},
    {"numpy.imag", part, "val", true},
    {"numpy.fmod", truncated_remainder, "x1 x2", UFUNC},
    {"numpy.divmod", quotient_and_remainder, "x1 x2", UFUNC},
    {"numpy.round", round_to, "a ? decimals", KERNEL_OP_RINT | UFUNC},
    {"numpy.around", round_to, "a ? decimals", KERNEL_OP_RINT | UFUNC},
    {"numpy.minimum", elementwise_extreme, "x1 x2", KERNEL_OP_MIN | KEEPS_NAN},
    {"numpy.maximum", elementwise_extreme, "x1 x2", KERNEL_OP_MAX | KEEPS_NAN},
    {"numpy.fmin", elementwise_extreme, "x1 x2", KERNEL_OP_MIN},
    {"numpy.fmax", elementwise_extreme, "x1 x2", KERNEL_OP_MAX},
    {"numpy.min", extreme_element, "a", KERNEL_OP_MIN | KEEPS_NAN},
    {"numpy.max", extreme_element, "a", KERNEL_OP_MAX | KEEPS_NAN},
    {"numpy.clip", clip, "a ? a_min a_max", 0},
    {"numpy.where", where, "condition x y", 0},
    {"numpy.logical_and", logical, "x1 x2", KERNEL_OP_AND},
    {"numpy.logical_or", logical, "x1 x2", KERNEL_OP_OR},
    {"numpy.logical_xor", logical, "x1 x2", KERNEL_OP_XOR},
    {"numpy.gcd", common, "x1 x2", KERNEL_OP_REM | UFUNC},
    {"numpy.lcm", common, "x1 x2", KERNEL_OP_MUL | UFUNC},
    {"numpy.bitwise_count", count_bits, "x", 0},
    {"lua.math.abs", absolute, "x", 0},
    {"lua.math.min", extreme, "*", KERNEL_OP_MIN},
    {"lua.math.max", extreme, "*", KERNEL_OP_MAX},
    {"lua.math.floor", whole, "x", KERNEL_OP_FLOOR},
    {"lua.math.ceil", whole, "x", KERNEL_OP_CEIL},
    {"lua.math.fmod", truncated_remainder, "x y", 0},
    {"lua.math.tointeger", to_integer, "x", 0},
    {"lua.math.ult", below_unsigned, "m n", 0},
    {0},
};
// clang-format on
