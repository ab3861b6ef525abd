/* Complex arithmetic, on pairs of floats. */
#include "frontends/typing/scalar.h"

#include <math.h>

typedef struct pair {
    term *re, *im;
} pair;

const value *complex_make(typer *t, term *real, term *imaginary, bool weak) {
    return value_pair(t, VALUE_COMPLEX, value_number(t, real, weak),
                      value_number(t, imaginary, weak));
}

const value *complex_of(typer *t, const value *v) {
    if (v->kind == VALUE_COMPLEX)
        return v;
    kernel_type type = scalar_is_float(v) ? term_type(v->term) : KERNEL_F64;
    return complex_make(t, term_convert(t, v->term, type), term_int(t, type, 0), v->weak);
}

static scalar_type part_type(const value *v) {
    return scalar_type_of(v->kind == VALUE_COMPLEX ? v->items[0] : v);
}

static pair parts(typer *t, const value *v, kernel_type type) {
    const value *z = complex_of(t, v);
    term *re = term_convert(t, z->items[0]->term, type);
    return (pair){re, term_convert(t, z->items[1]->term, type)};
}

/* a * b + c * d, or with another opcode in the middle. */
static term *products(typer *t, term *a, term *b, kernel_op op, term *c, term *d) {
    term *first = term_binary(t, KERNEL_OP_MUL, a, b);
    return term_binary(t, op, first, term_binary(t, KERNEL_OP_MUL, c, d));
}

static pair each(typer *t, kernel_op op, pair a, pair b) {
    term *re = term_binary(t, op, a.re, b.re);
    return (pair){re, term_binary(t, op, a.im, b.im)};
}

static pair choose(typer *t, term *condition, pair a, pair b) {
    term *re = term_select(t, condition, a.re, b.re);
    return (pair){re, term_select(t, condition, a.im, b.im)};
}

static pair multiply(typer *t, pair a, pair b) {
    term *re = products(t, a.re, b.re, KERNEL_OP_SUB, a.im, b.im);
    return (pair){re, products(t, a.re, b.im, KERNEL_OP_ADD, a.im, b.re)};
}

/* Smith's method, which scales by the larger part of b. Multiplying both a and b by -i makes the
 * real part the larger. Python divides by the scale, and NumPy multiplies by its reciprocal. */
static pair divide(typer *t, pair a, pair b, bool weak) {
    term *size = term_unary(t, KERNEL_OP_ABS, b.re);
    term *wide = term_binary(t, KERNEL_OP_GE, size, term_unary(t, KERNEL_OP_ABS, b.im));
    a = choose(t, wide, a, (pair){a.im, term_unary(t, KERNEL_OP_NEG, a.re)});
    b = choose(t, wide, b, (pair){b.im, term_unary(t, KERNEL_OP_NEG, b.re)});
    term *zero = term_with(t, KERNEL_OP_EQ, b.re, 0);
    term *ratio = term_select(t, zero, b.re, term_binary(t, KERNEL_OP_DIV, b.im, b.re));
    term *scale = term_binary(t, KERNEL_OP_ADD, b.re, term_binary(t, KERNEL_OP_MUL, b.im, ratio));
    pair top = {term_binary(t, KERNEL_OP_ADD, a.re, term_binary(t, KERNEL_OP_MUL, a.im, ratio)),
                NULL};
    top.im = term_binary(t, KERNEL_OP_SUB, a.im, term_binary(t, KERNEL_OP_MUL, a.re, ratio));
    if (!weak)
        scale = term_binary(t, KERNEL_OP_DIV, term_int(t, term_type(scale), 1), scale);
    return each(t, weak ? KERNEL_OP_DIV : KERNEL_OP_MUL, top, (pair){scale, scale});
}

static pair real_number(typer *t, kernel_type type, double number) {
    return (pair){term_float(t, type, number), term_int(t, type, 0)};
}

/* ---- Functions ---- */

static pair exponential(typer *t, pair z) {
    term *size = term_unary(t, KERNEL_OP_EXP, z.re);
    pair turn = {term_unary(t, KERNEL_OP_COS, z.im), NULL};
    turn.im = term_unary(t, KERNEL_OP_SIN, z.im);
    pair result = each(t, KERNEL_OP_MUL, turn, (pair){size, size});
    return (pair){result.re, term_select(t, term_with(t, KERNEL_OP_EQ, z.im, 0), z.im, result.im)};
}

static pair logarithm(typer *t, pair z) {
    term *re = term_unary(t, KERNEL_OP_LOG, term_binary(t, KERNEL_OP_HYPOT, z.re, z.im));
    return (pair){re, term_binary(t, KERNEL_OP_ATAN2, z.im, z.re)};
}

static pair root(typer *t, pair z) {
    pair sizes = {term_unary(t, KERNEL_OP_ABS, z.re), NULL};
    sizes.im = term_binary(t, KERNEL_OP_HYPOT, z.re, z.im);
    term *half = term_float(t, term_type(z.re), 0.5);
    term *large =
        term_unary(t, KERNEL_OP_SQRT, products(t, sizes.re, half, KERNEL_OP_ADD, sizes.im, half));
    term *height = term_unary(t, KERNEL_OP_ABS, z.im);
    term *small = term_binary(t, KERNEL_OP_DIV, height, term_with(t, KERNEL_OP_MUL, large, 2));
    small = term_select(t, term_with(t, KERNEL_OP_EQ, large, 0), large, small);
    pair result =
        choose(t, term_with(t, KERNEL_OP_GE, z.re, 0), (pair){large, small}, (pair){small, large});
    return (pair){result.re, term_binary(t, KERNEL_OP_COPYSIGN, result.im, z.im)};
}

static pair hyperbolic(typer *t, bool sine, pair z) {
    pair sizes = {term_unary(t, sine ? KERNEL_OP_SINH : KERNEL_OP_COSH, z.re), NULL};
    sizes.im = term_unary(t, sine ? KERNEL_OP_COSH : KERNEL_OP_SINH, z.re);
    pair turn = {term_unary(t, KERNEL_OP_COS, z.im), NULL};
    turn.im = term_unary(t, KERNEL_OP_SIN, z.im);
    return each(t, KERNEL_OP_MUL, sizes, turn);
}

/* (tanh x + i tan y) / (1 + i tanh x tan y), which does not overflow for a large x. */
static pair hyperbolic_tangent(typer *t, pair z) {
    pair top = {term_unary(t, KERNEL_OP_TANH, z.re), NULL};
    top.im = term_unary(t, KERNEL_OP_TAN, z.im);
    term *one = term_int(t, term_type(z.re), 1);
    return divide(t, top, (pair){one, term_binary(t, KERNEL_OP_MUL, top.re, top.im)}, true);
}

static pair times_i(typer *t, pair z) {
    return (pair){term_unary(t, KERNEL_OP_NEG, z.im), z.re};
}

static pair over_i(typer *t, pair z) {
    return (pair){z.im, term_unary(t, KERNEL_OP_NEG, z.re)};
}

const value *complex_function(typer *t, kernel_op op, const value *v) {
    scalar_type type = part_type(v);
    pair z = parts(t, v, type.type);
    switch (op) {
    case KERNEL_OP_EXP: z = exponential(t, z); break;
    case KERNEL_OP_LOG: z = logarithm(t, z); break;
    case KERNEL_OP_LOG10: {
        term *scale = term_float(t, type.type, M_LN10);
        z = each(t, KERNEL_OP_DIV, logarithm(t, z), (pair){scale, scale});
        break;
    }
    case KERNEL_OP_SQRT: z = root(t, z); break;
    case KERNEL_OP_SINH: z = hyperbolic(t, true, z); break;
    case KERNEL_OP_COSH: z = hyperbolic(t, false, z); break;
    case KERNEL_OP_TANH: z = hyperbolic_tangent(t, z); break;
    case KERNEL_OP_SIN: z = over_i(t, hyperbolic(t, true, times_i(t, z))); break;
    case KERNEL_OP_COS: z = hyperbolic(t, false, times_i(t, z)); break;
    case KERNEL_OP_TAN: z = over_i(t, hyperbolic_tangent(t, times_i(t, z))); break;
    default: return NULL;
    }
    return complex_make(t, z.re, z.im, type.weak);
}

const value *complex_abs(typer *t, const value *z) {
    const value *real = z->items[0];
    return value_with_term(t, real, term_binary(t, KERNEL_OP_HYPOT, real->term, z->items[1]->term));
}

/* ---- Operators ---- */

/* Small whole powers are products, in the order that Python takes them. */
static pair raise(typer *t, pair base, pair exponent, bool weak) {
    enum { MOST_FACTORS = 100 };
    kernel_type type = term_type(base.re);
    double n = term_is_constant(exponent.re) ? term_real(exponent.re) : NAN;
    pair one = real_number(t, type, 1);
    if (term_equals(exponent.im, 0) && n == floor(n) && fabs(n) <= MOST_FACTORS) {
        pair product = one;
        for (unsigned rest = (unsigned)fabs(n); rest; rest /= 2, base = multiply(t, base, base))
            if (rest % 2)
                product = product.re == one.re ? base : multiply(t, product, base);
        return n < 0 ? divide(t, one, product, weak) : product;
    }
    pair general = exponential(t, multiply(t, exponent, logarithm(t, base)));
    term *vanishes =
        term_with(t, KERNEL_OP_EQ, term_binary(t, KERNEL_OP_HYPOT, base.re, base.im), 0);
    term *flat = term_with(t, KERNEL_OP_EQ, exponent.re, 0);
    return choose(t, vanishes, choose(t, flat, one, real_number(t, type, 0)), general);
}

const value *complex_operate(typer *t, kernel_operation operation, const value *a, const value *b) {
    scalar_type type = scalar_promote(part_type(a), part_type(b ? b : a));
    pair x = parts(t, a, type.type), y = b ? parts(t, b, type.type) : x;
    switch (operation) {
    case KERNEL_ADD: x = each(t, KERNEL_OP_ADD, x, y); break;
    case KERNEL_SUBTRACT: x = each(t, KERNEL_OP_SUB, x, y); break;
    case KERNEL_MULTIPLY: x = multiply(t, x, y); break;
    case KERNEL_DIVIDE: x = divide(t, x, y, type.weak); break;
    case KERNEL_POWER: x = raise(t, x, y, type.weak); break;
    case KERNEL_NEGATE: x = times_i(t, times_i(t, x)); break;
    case KERNEL_PLUS: break;
    default: return operator_refuse(t, operation, a, b);
    }
    return complex_make(t, x.re, x.im, type.weak);
}
