/* Comparisons. Integers compare by their values, whatever their types, and so do a weak integer and
 * a weak float. */
#include "frontends/typing/array.h"
#include "frontends/typing/object.h"
#include "frontends/typing/scalar.h"
#include "frontends/typing/sequence.h"

#include <math.h>

/* The opcode that says the same with its operands exchanged. */
static kernel_op mirrored(kernel_op op) {
    switch (op) {
    case KERNEL_OP_LT: return KERNEL_OP_GT;
    case KERNEL_OP_LE: return KERNEL_OP_GE;
    case KERNEL_OP_GT: return KERNEL_OP_LT;
    case KERNEL_OP_GE: return KERNEL_OP_LE;
    default: return op;
    }
}

static term *when_less(typer *t, kernel_op op) {
    return term_bool(t, op == KERNEL_OP_LT || op == KERNEL_OP_LE || op == KERNEL_OP_NE);
}

/* The narrower integer that x was widened from, or else x. */
static term *narrowest(term *x) {
    bool widened = x->op == KERNEL_OP_CONVERT && term_type(x) == KERNEL_I64 &&
                   !vm_is_float(term_type(x->operands[0])) &&
                   term_type(x->operands[0]) != KERNEL_U64;
    return widened ? x->operands[0] : x;
}

static bool is_constant_of(typer *t, term *x, kernel_type type) {
    return vm_is_integer(type) && term_is_constant(x) && term_equals(scalar_fits(t, x, type), 1);
}

static term *compare_integers(typer *t, kernel_op op, term *a, term *b) {
    if (term_type(a) == term_type(b) && term_type(a) != KERNEL_BOOL)
        return term_binary(t, op, a, b);
    if (is_constant_of(t, b, term_type(a)))
        return term_binary(t, op, a, term_convert(t, b, term_type(a)));
    if (term_type(a) == KERNEL_U64)
        return compare_integers(t, mirrored(op), b, a);
    a = term_convert(t, a, KERNEL_I64);
    if (term_type(b) != KERNEL_U64)
        return term_binary(t, op, a, term_convert(t, b, KERNEL_I64));
    term *negative = term_with(t, KERNEL_OP_LT, a, 0);
    term *unsigned_result = term_binary(t, op, term_convert(t, a, KERNEL_U64), b);
    return term_select(t, negative, when_less(t, op), unsigned_result);
}

static bool is_small(const term *x) {
    return term_is_constant(x) && fabs(term_real(x)) < 0x1p53;
}

/* Rounding keeps the order, so the integer itself matters only where it rounds to the float. */
static term *compare_exactly(typer *t, kernel_op op, term *integer, term *real) {
    kernel_type type = term_type(integer);
    term *rounded = term_convert(t, integer, KERNEL_F64);
    term *roughly = term_binary(t, op, rounded, real);
    if (is_small(integer) || is_small(real) ||
        kernel_type_size(term_type(narrowest(integer))) < sizeof(int64_t))
        return roughly;
    term *limit = term_float(t, KERNEL_F64, type == KERNEL_U64 ? 0x1p64 : 0x1p63);
    term *beyond = term_binary(t, KERNEL_OP_GE, real, limit);
    term *closely = term_binary(t, op, integer, term_convert(t, real, type));
    closely = term_select(t, beyond, when_less(t, op), closely);
    return term_select(t, term_binary(t, KERNEL_OP_EQ, rounded, real), closely, roughly);
}

/* Every integer of 64 bits is on the same side of a wide constant as 0 is. */
static term *beside_wide(typer *t, const value *v) {
    if (scalar_is_wide(v) || scalar_is_float(v))
        return term_convert(t, v->term, KERNEL_F64);
    return term_int(t, KERNEL_F64, 0);
}

static const value *compare_reals(typer *t, kernel_op op, const value *a, const value *b) {
    scalar_type both = scalar_promote(scalar_type_of(a), scalar_type_of(b));
    term *result;
    if (scalar_is_wide(a) || scalar_is_wide(b)) {
        term *x = beside_wide(t, a);
        result = term_binary(t, op, x, beside_wide(t, b));
    } else if (!scalar_is_float(a) && !scalar_is_float(b)) {
        result = compare_integers(t, op, a->term, b->term);
    } else if (both.weak && !scalar_is_float(a)) {
        result = compare_exactly(t, op, a->term, b->term);
    } else if (both.weak && !scalar_is_float(b)) {
        result = compare_exactly(t, mirrored(op), b->term, a->term);
    } else {
        term *x = term_convert(t, a->term, both.type);
        result = term_binary(t, op, x, term_convert(t, b->term, both.type));
    }
    return value_number(t, result, both.weak);
}

/* ---- Equality ---- */

static const value *equal(typer *t, const value *a, const value *b);

static const value *equal_items(typer *t, const value *a, const value *b) {
    term *all = term_bool(t, a->count == b->count);
    for (int i = 0; i < a->count && i < b->count; i++)
        all = term_binary(t, KERNEL_OP_AND, all, equal(t, a->items[i], b->items[i])->term);
    return value_number(t, all, true);
}

static const value *equal_to_option(typer *t, const value *option, const value *other) {
    term *none = value_is_none(t, option), *other_is_none = value_is_none(t, other);
    term *same = equal(t, option->items[1], other)->term;
    return value_number(t, term_select(t, none, other_is_none, same), true);
}

static bool is_text(const value *v) {
    return v->kind == VALUE_STRING || v->kind == VALUE_TEXT;
}

static const value *identical(typer *t, const value *a, const value *b) {
    if (is_text(a) && is_text(b) && (a->kind == VALUE_TEXT || b->kind == VALUE_TEXT))
        return typer_fail(t, "a kernel can print a string that it builds, but not compare it\n"
                             "compare its parts");
    if (a->kind == VALUE_OBJECT && b->kind == VALUE_OBJECT) {
        const void *identity = ((const object *)a->detail)->description->identity;
        const void *other = ((const object *)b->detail)->description->identity;
        if (identity && identity == other)
            return value_bool(t, true);
        if (!identity && !other && a->detail != b->detail)
            return typer_fail(t, "a kernel cannot compare a %s with a %s\ncompare their numbers",
                              value_name(t, a), value_name(t, b));
    }
    if (a->kind == VALUE_TYPE && b->kind == VALUE_TYPE)
        return value_bool(t, a->tag == b->tag);
    if (a->kind == b->kind && (a->term || a->count))
        return typer_fail(t,
                          "cannot tell whether one %s is the same object as another\ncompare "
                          "their contents",
                          value_name(t, a));
    return value_bool(t, value_same_head(a, b));
}

static const value *equal(typer *t, const value *a, const value *b) {
    if (a->kind == VALUE_OPTIONAL || b->kind == VALUE_OPTIONAL)
        return a->kind == VALUE_OPTIONAL ? equal_to_option(t, a, b) : equal_to_option(t, b, a);
    if (a->kind == VALUE_NUMBER && b->kind == VALUE_NUMBER) {
        if (scalar_is_bool(a) && scalar_is_bool(b))
            return value_number(t, term_binary(t, KERNEL_OP_EQ, a->term, b->term),
                                a->weak && b->weak);
        return scalar_is_real(t, a) && scalar_is_real(t, b) ? compare_reals(t, KERNEL_OP_EQ, a, b)
                                                            : value_bool(t, false);
    }
    if (scalar_is_numeric(t, a) && scalar_is_numeric(t, b)) {
        a = complex_of(t, a);
        return equal_items(t, a, complex_of(t, b));
    }
    if (t->rules->fields_are_items || a->kind == VALUE_NONE || b->kind == VALUE_NONE)
        return identical(t, a, b);
    if (value_is_array(a) || value_is_array(b))
        return operator_refuse(t, KERNEL_EQUAL, a, b);
    if (sequence_is_tuple(a) && sequence_is_tuple(b)) {
        a = sequence_tuple(t, a);
        return equal_items(t, a, sequence_tuple(t, b));
    }
    return identical(t, a, b);
}

static term *in_range(typer *t, const value *a, const value *range) {
    term *x = scalar_index(t, a, "what is looked for in a range"), *start = range->items[0]->term;
    term *distance = term_binary(t, KERNEL_OP_SUB, x, start), *step = range->items[2]->term;
    term *steps = term_binary(t, KERNEL_OP_FLOOR_DIV, distance, step);
    term *found =
        term_with(t, KERNEL_OP_EQ, term_binary(t, KERNEL_OP_FLOOR_MOD, distance, step), 0);
    found = term_binary(t, KERNEL_OP_AND, found, term_with(t, KERNEL_OP_GE, steps, 0));
    return term_binary(t, KERNEL_OP_AND, found,
                       term_binary(t, KERNEL_OP_LT, steps, sequence_length(t, range)));
}

static const value *contained(typer *t, const value *a, const value *b) {
    if (b->kind == VALUE_RANGE)
        return value_number(t, in_range(t, a, b), true);
    if (!sequence_is_tuple(b))
        return typer_fail(t, "'in' looks in a %s or a range, not in %s\nsearch with a loop",
                          t->rules->tuple, value_name(t, b));
    b = sequence_tuple(t, b);
    term *any = term_bool(t, false);
    for (int i = 0; i < b->count; i++)
        any = term_binary(t, KERNEL_OP_OR, any, equal(t, a, b->items[i])->term);
    return value_number(t, any, true);
}

/* The first items that differ decide. */
static const value *order_tuples(typer *t, kernel_operation operation, const value *a,
                                 const value *b) {
    term *result =
        compare_values(t, operation, value_int(t, a->count), value_int(t, b->count))->term;
    for (int i = a->count < b->count ? a->count : b->count; i-- > 0;) {
        term *same = equal(t, a->items[i], b->items[i])->term;
        result = term_select(t, same, result,
                             compare_values(t, operation, a->items[i], b->items[i])->term);
    }
    return value_number(t, result, true);
}

const value *compare_values(typer *t, kernel_operation operation, const value *a, const value *b) {
    static const kernel_op opcodes[] = {[KERNEL_LESS] = KERNEL_OP_LT,
                                        [KERNEL_LESS_EQUAL] = KERNEL_OP_LE,
                                        [KERNEL_GREATER] = KERNEL_OP_GT,
                                        [KERNEL_GREATER_EQUAL] = KERNEL_OP_GE};
    a = element_load(t, a);
    b = element_load(t, b);
    if (operation == KERNEL_IN)
        return contained(t, a, value_present(t, b));
    if (operation == KERNEL_IS && a->kind != VALUE_OPTIONAL && b->kind != VALUE_OPTIONAL) {
        if (a->kind != VALUE_NUMBER || b->kind != VALUE_NUMBER)
            return identical(t, a, b);
        if (scalar_is_bool(a) != scalar_is_bool(b) || a->weak != b->weak)
            return value_bool(t, false);
    }
    if (operation == KERNEL_EQUAL || operation == KERNEL_IS)
        return equal(t, a, b);
    if (operation == KERNEL_NOT_EQUAL) {
        if (scalar_is_real(t, a) && scalar_is_real(t, b))
            return compare_reals(t, KERNEL_OP_NE, a, b);
        const value *same = equal(t, a, b);
        return value_with_term(t, same, term_unary(t, KERNEL_OP_NOT, same->term));
    }
    a = value_present(t, a);
    b = value_present(t, b);
    if (sequence_is_tuple(a) && sequence_is_tuple(b) && !t->rules->fields_are_items) {
        a = sequence_tuple(t, a);
        return order_tuples(t, operation, a, sequence_tuple(t, b));
    }
    if (!scalar_is_real(t, a) || !scalar_is_real(t, b))
        return operator_refuse(t, operation, a, b);
    return compare_reals(t, opcodes[operation], a, b);
}
