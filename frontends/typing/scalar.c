/* Promotion and conversion. Strong types promote as in NumPy 2. A language whose numbers are all
 * weak, as Lua's are, sees just integers and floats of 64 bits. */
#include "frontends/typing/scalar.h"

#include <sys/param.h>

#define TILE_ADVICE "use the functions for tiles, or make a number of it with a reduction or item()"

bool scalar_is_real(const typer *t, const value *v) {
    return v->kind == VALUE_NUMBER && !(t->rules->strict_bools && scalar_is_bool(v));
}

bool scalar_is_numeric(const typer *t, const value *v) {
    return scalar_is_real(t, v) || v->kind == VALUE_COMPLEX;
}

/* Bools, then integers, then floats. */
static int family(kernel_type type) {
    return vm_is_float(type) ? 2 : type != KERNEL_BOOL;
}

static kernel_type promote_strong(kernel_type a, kernel_type b) {
    if (a > b)
        return promote_strong(b, a);
    size_t size = kernel_type_size(a);
    if (b == KERNEL_F32 && a != KERNEL_F32)
        return size <= 2 ? KERNEL_F32 : KERNEL_F64;
    if (!vm_is_signed(a) || vm_is_signed(b) || vm_is_float(b))
        return b;
    if (size > kernel_type_size(b))
        return a;
    return b == KERNEL_U64 ? KERNEL_F64 : (kernel_type)(vm_signed(b) + 1);
}

scalar_type scalar_promote(scalar_type a, scalar_type b) {
    if (a.weak && b.weak)
        return (scalar_type){MAX(a.type, b.type), true};
    if (!a.weak && !b.weak)
        return (scalar_type){promote_strong(a.type, b.type), false};
    scalar_type weak = a.weak ? a : b, strong = a.weak ? b : a;
    return (scalar_type){family(weak.type) > family(strong.type) ? weak.type : strong.type, false};
}

scalar_type scalar_merge(const typer *t, const value *a, const value *b) {
    if (t->rules->strict_bools && scalar_is_bool(a) != scalar_is_bool(b))
        return (scalar_type){0};
    scalar_type promoted = scalar_promote(scalar_type_of(a), scalar_type_of(b));
    if (scalar_is_wide(a) || scalar_is_wide(b))
        return (scalar_type){KERNEL_F64, promoted.weak};
    if (a->weak == b->weak)
        return promoted;
    const value *weak = a->weak ? a : b, *strong = a->weak ? b : a;
    kernel_type type = term_type(weak->term);
    if (type == KERNEL_BOOL || (promoted.type == KERNEL_F32 && t->request->fast_math))
        return promoted;
    if (scalar_is_bool(strong))
        return scalar_type_of(weak);
    bool negative = term_is_constant(weak->term) && !weak->term->natural;
    if (vm_is_float(promoted.type) || (promoted.type == KERNEL_U64 && negative))
        return (scalar_type){KERNEL_F64, false};
    /* It stays weak, so that it wraps again when it next meets the narrower type. */
    return kernel_type_size(promoted.type) < sizeof(int64_t) ? scalar_type_of(weak) : promoted;
}

term *scalar_fits(typer *t, term *x, kernel_type type) {
    if (x->wide != 0)
        return term_bool(t, false);
    while (x->op == KERNEL_OP_CONVERT && vm_is_integer(term_type(x->operands[0])) &&
           promote_strong(term_type(x->operands[0]), term_type(x)) == term_type(x))
        x = x->operands[0];
    kernel_type from = term_type(x);
    if (promote_strong(from, type) == type)
        return term_bool(t, true);
    if (kernel_type_size(type) >= kernel_type_size(from))
        return term_with(t, KERNEL_OP_GE, term_convert(t, x, vm_signed(from)), 0);
    unsigned bits = 8 * (unsigned)kernel_type_size(type) - vm_is_signed(type);
    term *below = term_with(t, KERNEL_OP_LT, x, INT64_C(1) << bits);
    if (!vm_is_signed(from))
        return below;
    term *above = term_with(t, KERNEL_OP_GE, x, vm_is_signed(type) ? -(INT64_C(1) << bits) : 0);
    return term_binary(t, KERNEL_OP_AND, below, above);
}

term *scalar_adapt(typer *t, const value *number, scalar_type to) {
    term *x = number->term;
    if (number->weak && !to.weak && vm_is_integer(term_type(x)) && vm_is_integer(to.type) &&
        (term_type(x) != to.type || scalar_is_wide(number)))
        term_check(t, scalar_fits(t, x, to.type), t->rules->overflow_error,
                   typer_format(t, "the %s is out of bounds for %s", t->rules->integer,
                                value_type_name(t, to.type)));
    return term_convert(t, x, to.type);
}

/* Whether a float's integer part is at least -2^63, and below the limit. */
static term *within(typer *t, term *x, double limit) {
    term *low = term_binary(t, KERNEL_OP_GE, x, term_float(t, term_type(x), -0x1p63));
    term *high = term_binary(t, KERNEL_OP_LT, x, term_float(t, term_type(x), limit));
    return term_binary(t, KERNEL_OP_AND, low, high);
}

static term *truncate_float(typer *t, term *x, kernel_type type) {
    term_check(t, term_binary(t, KERNEL_OP_EQ, x, x), t->rules->value_error,
               "cannot convert float NaN to integer");
    term_check(t, within(t, x, type == KERNEL_U64 ? 0x1p64 : 0x1p63), t->rules->overflow_error,
               "cannot convert float infinity, or a float beyond 64 bits, to integer");
    term *wrapped = term_convert(t, term_convert(t, x, KERNEL_I64), type);
    if (type != KERNEL_U64)
        return wrapped;
    term *negative = term_with(t, KERNEL_OP_LT, x, 0);
    return term_select(t, negative, wrapped, term_convert(t, x, type));
}

/* If it is not exact, its last bit is set. */
term *scalar_round_to_odd(typer *t, term *x) {
    if (promote_strong(term_type(x), KERNEL_F32) == KERNEL_F32)
        return term_convert(t, x, KERNEL_F32);
    x = term_convert(t, x, KERNEL_F64);
    term *near = term_convert(t, x, KERNEL_F32), *back = term_convert(t, near, KERNEL_F64);
    term *size = term_unary(t, KERNEL_OP_ABS, back);
    term *over = term_binary(t, KERNEL_OP_GT, size, term_unary(t, KERNEL_OP_ABS, x));
    term *bits = term_bitcast(t, near, KERNEL_U32);
    bits = term_binary(t, KERNEL_OP_SUB, bits, term_convert(t, over, KERNEL_U32));
    term *inexact = term_convert(t, term_binary(t, KERNEL_OP_NE, back, x), KERNEL_U32);
    return term_bitcast(t, term_binary(t, KERNEL_OP_OR, bits, inexact), KERNEL_F32);
}

term *scalar_round(typer *t, term *x, kernel_type type) {
    if (type == KERNEL_F16)
        return term_unary(t, KERNEL_OP_FROM_F16, term_unary(t, KERNEL_OP_TO_F16, x));
    return term_unary(t, KERNEL_OP_FROM_BF16, term_unary(t, KERNEL_OP_TO_BF16, x));
}

term *scalar_cast(typer *t, const value *v, kernel_type type) {
    v = value_present(t, v);
    if (v->kind == VALUE_COMPLEX && type == KERNEL_BOOL)
        return value_truth(t, v);
    if (v->kind != VALUE_NUMBER)
        return typer_fail(t, "cannot convert %s to %s\n%s", value_name(t, v),
                          value_type_name(t, type),
                          v->kind == VALUE_COMPLEX ? "take its real part, or its abs"
                          : value_is_array(v)      ? "index it, to get one element"
                          : v->kind == VALUE_TILE  ? TILE_ADVICE
                                                   : "give a number")
            ->term;
    if (scalar_is_float(v) && vm_is_integer(type))
        return t->rules->whole_floats ? term_convert(t, scalar_index(t, v, "the value"), type)
                                      : truncate_float(t, v->term, type);
    return vm_is_scalar(type) ? term_convert(t, v->term, type) : scalar_round_to_odd(t, v->term);
}

const value *scalar_read(typer *t, term *x) {
    kernel_type from = term_type(x), to = t->rules->reads[from].type;
    return value_number(t, term_convert(t, x, to ? to : from), t->rules->reads[from].weak);
}

const value *scalar_real(typer *t, const value *v, const char *what) {
    v = value_present(t, v);
    if (scalar_is_real(t, v))
        return v;
    return typer_fail(t, "%s must be a real number, not %s\n%s", what, value_name(t, v),
                      value_is_array(v)       ? "index the array, to work on one element at a time"
                      : v->kind == VALUE_TILE ? TILE_ADVICE
                                              : "");
}

term *scalar_index(typer *t, const value *v, const char *what) {
    v = value_present(t, v);
    if (!scalar_is_real(t, v) || (scalar_is_float(v) && !t->rules->whole_floats))
        return typer_fail(t, "%s must be an integer, not %s\n%s", what, value_name(t, v),
                          scalar_is_float(v)      ? "convert it with int(), or divide with //"
                          : v->kind == VALUE_TILE ? TILE_ADVICE
                                                  : "")
            ->term;
    term *x = v->term;
    if (vm_is_float(term_type(x))) {
        term *whole = term_binary(t, KERNEL_OP_EQ, term_unary(t, KERNEL_OP_FLOOR, x), x);
        term_check(t, term_binary(t, KERNEL_OP_AND, whole, within(t, x, 0x1p63)),
                   t->rules->value_error, "number has no integer representation");
    } else if (term_type(x) == KERNEL_U64) {
        x = term_with(t, KERNEL_OP_MIN, x, INT64_MAX); /* so as not to count from the end */
    }
    return term_convert(t, x, KERNEL_I64);
}
