/* The arithmetic and bitwise operators. */
#include "frontends/typing/object.h"
#include "frontends/typing/scalar.h"
#include "frontends/typing/sequence.h"
#include "frontends/typing/tile/tile.h"

#include <math.h>

const value *operator_refuse(typer *t, kernel_operation operation, const value *a, const value *b) {
    const char *advice = "";
    if (value_is_array(a) || (b && value_is_array(b)))
        advice = "a kernel works on one element at a time: index the array";
    else if (sequence_is_tuple(a) || (b && sequence_is_tuple(b)))
        advice = "work on its items one at a time";
    else if (a->kind == VALUE_TILE || (b && b->kind == VALUE_TILE))
        advice = "give tiles and real numbers, and for bit operations only integers and bools";
    return typer_fail(t, "cannot apply '%s' to %s%s%s\n%s", t->rules->spelling[operation],
                      value_name(t, a), b ? " and " : "", b ? value_name(t, b) : "", advice);
}

/* ---- Division ---- */

static term *floor_floats(typer *t, kernel_operation operation, term *a, term *b) {
    if (operation == KERNEL_FLOOR_DIVIDE)
        return term_unary(t, KERNEL_OP_FLOOR, term_binary(t, KERNEL_OP_DIV, a, b));
    term *rest = term_binary(t, KERNEL_OP_FMOD, a, b);
    term *negative = term_with(t, KERNEL_OP_LT, b, 0), *above = term_with(t, KERNEL_OP_GT, rest, 0);
    term *differs = term_select(t, negative, above, term_with(t, KERNEL_OP_LT, rest, 0));
    return term_select(t, differs, term_binary(t, KERNEL_OP_ADD, rest, b), rest);
}

/* ---- Powers ---- */

static term *raise_by_squaring(typer *t, term *base, uint64_t exponent) {
    if (exponent <= 1)
        return exponent ? base : term_int(t, term_type(base), 1);
    term *half = raise_by_squaring(t, base, exponent / 2);
    term *square = term_binary(t, KERNEL_OP_MUL, half, half);
    return exponent % 2 ? term_binary(t, KERNEL_OP_MUL, square, base) : square;
}

static term *raise_integer(typer *t, term *base, term *exponent) {
    term_check(t, term_with(t, KERNEL_OP_GE, exponent, 0), t->rules->value_error,
               "an integer to a negative power is not an integer; make the base a float");
    if (term_is_constant(exponent))
        return raise_by_squaring(t, base, exponent->bits);
    term *product = term_cell(t, term_int(t, term_type(base), 1));
    term *square = term_cell(t, base), *rest = term_cell(t, exponent);
    term_loop loop = term_begin_loop(t);
    term_jump(t, term_with(t, KERNEL_OP_LE, rest, 0), loop.exit);
    term *odd = term_with(t, KERNEL_OP_NE, term_with(t, KERNEL_OP_AND, rest, 1), 0);
    term *next[3] = {term_select(t, odd, term_binary(t, KERNEL_OP_MUL, product, square), product)};
    next[1] = term_binary(t, KERNEL_OP_MUL, square, square);
    next[2] = term_with(t, KERNEL_OP_SHR, rest, 1);
    term_assign_all(t, 3, (term *[]){product, square, rest}, next);
    term_end_loop(t, loop);
    return term_read(t, product);
}

static term *raise_to_whole(typer *t, term *base, double exponent) {
    term *product = raise_by_squaring(t, base, (uint64_t)fabs(exponent));
    return exponent < 0 ? term_binary(t, KERNEL_OP_DIV, term_int(t, term_type(base), 1), product)
                        : product;
}

/* A square and a reciprocal round once, as pow does, and so does an f32's product that is made in
 * f64. Other products are for fast math. */
static term *raise_float(typer *t, term *base, term *exponent) {
    enum { MOST_FACTORS = 16 };
    bool fast = t->request->fast_math;
    double n = term_is_constant(exponent) ? term_real(exponent) : NAN;
    bool small = n == floor(n) && fabs(n) <= MOST_FACTORS;
    if (small && (fast || (n >= -1 && n <= 2)))
        return raise_to_whole(t, base, n);
    if (small && term_type(base) == KERNEL_F32)
        return term_convert(t, raise_to_whole(t, term_convert(t, base, KERNEL_F64), n), KERNEL_F32);
    if (fast && fabs(n) == 0.5)
        return term_unary(t, n < 0 ? KERNEL_OP_RSQRT : KERNEL_OP_SQRT, base);
    if (n != 0.5)
        return term_binary(t, KERNEL_OP_POW, base, exponent);
    /* The root differs from the power only at -0 and -inf. */
    term *root = term_unary(t, KERNEL_OP_SQRT, base), *size = term_unary(t, KERNEL_OP_ABS, base);
    term *infinite = term_binary(t, KERNEL_OP_EQ, size, term_float(t, term_type(base), INFINITY));
    return term_select(t, infinite, size, term_unary(t, KERNEL_OP_ABS, root));
}

/* Whether a power of two weak integers is a float, which hangs on the sign of the exponent. */
static bool gives_fraction(typer *t, const term *exponent) {
    if (exponent->natural || term_type(exponent) != KERNEL_I64)
        return false;
    if (!pin_request(t, exponent) && !(exponent->sources & TERM_UNKNOWN) && exponent->sources)
        typer_fail(t, "the sign of the exponent decides the type of this power");
    return term_is_constant(exponent);
}

/* ---- Shifts ---- */

/* Every bit is gone when the count, taken as unsigned, reaches the width. */
static term *shift_out(typer *t, kernel_op op, term *a, term *count) {
    kernel_type type = term_type(a);
    int64_t width = 8 * (int64_t)kernel_type_size(type);
    term *near = term_with(t, KERNEL_OP_LT, term_convert(t, count, vm_unsigned(type)), width);
    if (op == KERNEL_OP_SHR && vm_is_signed(type))
        return term_binary(t, op, a, term_select(t, near, count, term_int(t, type, width - 1)));
    return term_select(t, near, term_binary(t, op, a, count), term_int(t, type, 0));
}

static term *shift_logically(typer *t, bool left, term *a, term *count) {
    kernel_type type = term_type(a), bits = vm_unsigned(type);
    term *back = term_with(t, KERNEL_OP_LT, count, 0);
    a = term_convert(t, a, bits);
    count = term_convert(t, count, bits);
    term *onward = shift_out(t, left ? KERNEL_OP_SHL : KERNEL_OP_SHR, a, count);
    term *reverse =
        shift_out(t, left ? KERNEL_OP_SHR : KERNEL_OP_SHL, a, term_unary(t, KERNEL_OP_NEG, count));
    return term_convert(t, term_select(t, back, reverse, onward), type);
}

static term *shift(typer *t, bool left, term *a, term *count, bool weak) {
    if (t->rules->logical_shifts)
        return shift_logically(t, left, a, count);
    if (weak)
        term_check(t, term_with(t, KERNEL_OP_GE, count, 0), t->rules->value_error,
                   "negative shift count");
    return shift_out(t, left ? KERNEL_OP_SHL : KERNEL_OP_SHR, a, count);
}

/* ---- Two real numbers ---- */

static scalar_type working_type(typer *t, kernel_operation operation, const value *a,
                                const value *b) {
    scalar_type both = scalar_promote(scalar_type_of(a), scalar_type_of(b));
    if (vm_is_float(both.type))
        return both;
    if (operation == KERNEL_DIVIDE ||
        (operation == KERNEL_POWER &&
         (t->rules->float_power || (both.weak && gives_fraction(t, b->term)))))
        return (scalar_type){KERNEL_F64, both.weak};
    if (both.type != KERNEL_BOOL || (operation >= KERNEL_BIT_AND && operation <= KERNEL_BIT_XOR))
        return both;
    /* NumPy adds and multiplies its own bools logically. */
    if (!both.weak && (operation == KERNEL_ADD || operation == KERNEL_MULTIPLY))
        return both;
    return (scalar_type){KERNEL_I64, true};
}

term *operator_compute(typer *t, kernel_operation operation, term *a, term *b, bool weak) {
    bool real = vm_is_float(term_type(a)), logical = term_type(a) == KERNEL_BOOL;
    switch (operation) {
    case KERNEL_ADD: return term_binary(t, logical ? KERNEL_OP_OR : KERNEL_OP_ADD, a, b);
    case KERNEL_SUBTRACT: return term_binary(t, KERNEL_OP_SUB, a, b);
    case KERNEL_MULTIPLY: return term_binary(t, logical ? KERNEL_OP_AND : KERNEL_OP_MUL, a, b);
    case KERNEL_DIVIDE: return term_binary(t, KERNEL_OP_DIV, a, b);
    case KERNEL_FLOOR_DIVIDE:
    case KERNEL_MODULO:
        if (real && t->rules->plain_floors)
            return floor_floats(t, operation, a, b);
        return term_binary(
            t, operation == KERNEL_MODULO ? KERNEL_OP_FLOOR_MOD : KERNEL_OP_FLOOR_DIV, a, b);
    case KERNEL_POWER: return real ? raise_float(t, a, b) : raise_integer(t, a, b);
    case KERNEL_BIT_AND: return term_binary(t, KERNEL_OP_AND, a, b);
    case KERNEL_BIT_OR: return term_binary(t, KERNEL_OP_OR, a, b);
    case KERNEL_BIT_XOR: return term_binary(t, KERNEL_OP_XOR, a, b);
    default: return shift(t, operation == KERNEL_SHIFT_LEFT, a, b, weak);
    }
}

/* Whether a weak integer that was worked out as a u64 is sure to be below 2^63. */
static bool comes_back(kernel_operation operation, const term *a, const term *b) {
    bool small_a = term_type(a) == KERNEL_I64 && a->natural;
    bool small_b = term_type(b) == KERNEL_I64 && b->natural;
    return (operation == KERNEL_BIT_AND && (small_a || small_b)) ||
           (operation == KERNEL_MODULO && term_type(b) == KERNEL_I64) ||
           (operation == KERNEL_SUBTRACT && b->wide == 0x1p64) ||
           (operation == KERNEL_FLOOR_DIVIDE && term_is_constant(b) && b->bits > 1) ||
           (operation == KERNEL_SHIFT_RIGHT && term_is_constant(b) && b->bits);
}

/* The rough value of a result on constants, as in `2**64 - 1`; NaN if it is just to wrap. Products
 * wrap, as they do at run time, since hashes count on that. */
static double estimate(kernel_operation operation, const term *a, const term *b) {
    if (!term_is_constant(a) || !term_is_constant(b))
        return NAN;
    double x = term_real(a), y = term_real(b);
    bool wide = a->wide != 0 || b->wide != 0;
    bool large = wide || term_type(a) == KERNEL_U64 || term_type(b) == KERNEL_U64;
    switch (operation) {
    case KERNEL_POWER: return y >= 0 ? pow(x, y) : NAN;
    case KERNEL_SHIFT_LEFT: return y >= 0 ? x * exp2(y) : NAN;
    case KERNEL_ADD: return wide ? x + y : NAN;
    case KERNEL_SUBTRACT: return large ? x - y : NAN;
    case KERNEL_MULTIPLY: return wide ? x * y : NAN;
    default: return NAN;
    }
}

/* Whether the result hangs on more than the low bits of a wide constant. Adding or taking away
 * 2**64 only says how to read the same bits. */
static bool needs_high_bits(kernel_operation operation, const term *a, const term *b) {
    bool wide = a->wide != 0 || b->wide != 0, known = term_is_constant(a) && term_is_constant(b);
    switch (operation) {
    case KERNEL_POWER:
    case KERNEL_SHIFT_LEFT: return b->wide != 0 || (wide && !known);
    case KERNEL_ADD:
    case KERNEL_SUBTRACT: return wide && !known && a->wide + b->wide != 0x1p64;
    case KERNEL_MULTIPLY: return wide && !known;
    default: return wide && (operation < KERNEL_BIT_AND || operation > KERNEL_BIT_XOR);
    }
}

/* Two of the language's own integers, which are unbounded in the language and 64 bits here. */
static term *compute_unbounded(typer *t, kernel_operation operation, const value *a, const value *b,
                               kernel_type type) {
    if (operation == KERNEL_MODULO && b->term->wide == 0x1p64 && !b->term->bits)
        return term_binary(t, KERNEL_OP_AND, term_convert(t, a->term, KERNEL_U64),
                           term_int(t, KERNEL_U64, -1));
    if (needs_high_bits(operation, a->term, b->term))
        return typer_fail(t,
                          "cannot apply '%s' to an %s beyond 64 bits\nwrite it as a float, or "
                          "keep its low bits with '&'",
                          t->rules->spelling[operation], t->rules->integer)
            ->term;
    term *x = term_convert(t, a->term, type), *y = term_convert(t, b->term, type);
    term *result = operator_compute(t, operation, x, y, true);
    double roughly = estimate(operation, a->term, b->term);
    if (!isnan(roughly) && term_is_constant(result))
        return term_whole(t, result->bits, roughly);
    return type == KERNEL_U64 && comes_back(operation, a->term, b->term)
               ? term_convert(t, result, KERNEL_I64)
               : result;
}

static const value *as_bits(typer *t, const value *v) {
    if (!scalar_is_float(v) || !t->rules->whole_floats)
        return v;
    return value_number(t, scalar_index(t, v, "the operand"), true);
}

static const value *operate_on_reals(typer *t, kernel_operation operation, const value *a,
                                     const value *b) {
    if (operator_is_bitwise(operation)) {
        a = as_bits(t, a);
        b = as_bits(t, b);
    }
    scalar_type type = working_type(t, operation, a, b);
    if (operator_is_bitwise(operation) && vm_is_float(type.type))
        return typer_fail(t, "cannot apply '%s' to %s and %s\nconvert them to one integer type",
                          t->rules->spelling[operation], value_name(t, a), value_name(t, b));
    if (type.weak && vm_is_integer(type.type) && !t->rules->logical_shifts)
        return value_number(t, compute_unbounded(t, operation, a, b, type.type), true);
    term *x = scalar_adapt(t, a, type), *y = scalar_adapt(t, b, type);
    return value_number(t, operator_compute(t, operation, x, y, type.weak), type.weak);
}

static const value *operate_on_real(typer *t, kernel_operation operation, const value *a) {
    if (operation == KERNEL_INVERT) {
        a = as_bits(t, a);
        if (scalar_is_float(a))
            return operator_refuse(t, operation, a, NULL);
        return value_with_term(t, a, term_unary(t, KERNEL_OP_NOT, a->term));
    }
    bool was_huge = operation == KERNEL_NEGATE && a->weak && term_type(a->term) == KERNEL_U64;
    if (was_huge && term_is_constant(a->term))
        return value_number(t, term_whole(t, -a->term->bits, -term_real(a->term)), true);
    if (scalar_is_bool(a) || was_huge)
        a = value_number(t, term_convert(t, a->term, KERNEL_I64), true);
    return operation == KERNEL_PLUS ? a
                                    : value_with_term(t, a, term_unary(t, KERNEL_OP_NEG, a->term));
}

static bool is_tile(const value *v) {
    return (v->kind == VALUE_OPTIONAL ? v->items[1] : v)->kind == VALUE_TILE;
}

const value *operator_apply(typer *t, kernel_operation operation, const value *a, const value *b) {
    if (operation == KERNEL_NOT)
        return value_number(t, term_unary(t, KERNEL_OP_NOT, value_truth(t, a)), true);
    bool tiled = is_tile(a) || (b && is_tile(b));
    if (tiled && operation != KERNEL_IS && operation != KERNEL_IN && operation != KERNEL_LENGTH)
        return tiled_operate(t, operation, value_present(t, a), b ? value_present(t, b) : NULL);
    if (operation >= KERNEL_EQUAL && operation <= KERNEL_IN)
        return compare_values(t, operation, a, b);
    a = value_present(t, a);
    b = b ? value_present(t, b) : NULL;
    if (operation == KERNEL_LENGTH)
        return value_number(t, sequence_length(t, sequence_without_holes(t, a)), true);
    if (b && sequence_is_tuple(a) && !t->rules->fields_are_items)
        return sequence_operate(t, operation, a, b);
    if (!scalar_is_numeric(t, a) || (b && !scalar_is_numeric(t, b)))
        return operator_refuse(t, operation, a, b);
    if (a->kind == VALUE_COMPLEX || (b && b->kind == VALUE_COMPLEX))
        return complex_operate(t, operation, a, b);
    return b ? operate_on_reals(t, operation, a, b) : operate_on_real(t, operation, a);
}
