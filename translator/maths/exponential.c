/* Exponentials, logarithms, and the functions that are made of them. `min` and `max` pass on a NaN
 * in their first operand, and so does every formula here. */
#include "translator/maths/functions.h"

#include <math.h>

/* A number as a sum, of which `low` is of the order of the rounding error of `high`. */
typedef struct sum {
    ir_value high, low;
} sum;

/* A constant, given as the nearest double and the rest. */
static sum constant(const formula *m, double nearest, double rest) {
    double high = BY_TYPE((float)nearest, nearest);
    return (sum){NUMBER(high), NUMBER(nearest - high + rest)};
}

static const double ln2_rest = 2.3190468138462996e-17;

/* a * b + c, for a `c` within a factor of two of the result, or else one that leaves it exact. */
static sum exact_multiply_add(const formula *m, ir_value a, ir_value b, ir_value c) {
    ir_value high = MAD(a, b, c);
    return (sum){high, MAD(a, b, SUB(c, high))};
}

static sum exact_product(const formula *m, ir_value a, ir_value b) {
    ir_value high = MUL(a, b);
    return (sum){high, MAD(a, b, NEG(high))};
}

/* ---- Exponentials ---- */

/* A whole number n, as a float and with twice the bias added in the low bits of a word. */
typedef struct exponent {
    ir_value n, biased;
} exponent;

static exponent round_product(const formula *m, ir_value x, double factor) {
    ir_value rounder = NUMBER(m->rounder + 2 * m->bias);
    ir_value rounded = factor == 1 ? ADD(x, rounder) : MAD(x, NUMBER(factor), rounder);
    return (exponent){SUB(rounded, rounder), TO_BITS(rounded)};
}

/* 2^n, which must be a normal number. */
static ir_value power_of_two(const formula *m, exponent e) {
    return FROM_BITS(BINARY(SHL, SUB(e.biased, WORD(m->bias)), WORD(m->fraction)));
}

/* x 2^n, by two halves of n, so that overflow and denormals round as they should. */
static ir_value scale(const formula *m, ir_value x, exponent e) {
    ir_value half = BINARY(SHR, e.biased, WORD(1));
    x = MUL(x, FROM_BITS(BINARY(SHL, half, WORD(m->fraction))));
    return MUL(x, FROM_BITS(BINARY(SHL, SUB(e.biased, half), WORD(m->fraction))));
}

/* Brings x to where `scale` works, and base^x has long overflowed or vanished. */
static ir_value clamp(const formula *m, ir_value x, double log_of_two) {
    double limit = 1.5 * m->bias * log_of_two;
    return BINARY(MIN, BINARY(MAX, x, NUMBER(-limit)), NUMBER(limit));
}

/* x - n ln 2. The first part of ln 2 is short, so that its product is exact even if not fused. */
static ir_value reduce(const formula *m, ir_value x, exponent e) {
    double high = BY_TYPE(0x1.62e4p-1, 0x1.62e42fefap-1);
    return MAD(e.n, NUMBER(high - M_LN2 - ln2_rest), MAD(e.n, NUMBER(-high), x));
}

/* e^r - 1, for a reduced r. */
static ir_value growth(const formula *m, ir_value r) {
    return MAD(MUL(r, r), SERIES(expm1, r), r);
}

ir_value maths_exp(const formula *m, ir_value x) {
    x = clamp(m, x, M_LN2);
    exponent e = round_product(m, x, M_LOG2E);
    ir_value r = reduce(m, x, e);
    return scale(m, MAD(SERIES(exp, r), r, NUMBER(1)), e);
}

ir_value maths_exp2(const formula *m, ir_value x) {
    x = clamp(m, x, 1);
    exponent e = round_product(m, x, 1);
    ir_value r = SUB(x, e.n);
    return scale(m, MAD(SERIES(exp2, r), r, NUMBER(1)), e);
}

/* e^x to about 0.7 ulp. The low part is ignored where the high one is out of range. */
static ir_value fine_exp(const formula *m, sum x) {
    sum ln2 = constant(m, M_LN2, ln2_rest);
    ir_value high = clamp(m, x.high, M_LN2), one = NUMBER(1);
    exponent e = round_product(m, high, M_LOG2E);
    ir_value r = MAD(e.n, NEG(ln2.high), high);
    ir_value rest = MAD(e.n, NEG(ln2.low), CHOOSE(BINARY(EQ, high, x.high), x.low, NUMBER(0)));
    ir_value first = ADD(r, one);
    ir_value others = MAD(MUL(r, r), SERIES(expm1, r), ADD(SUB(one, first), r));
    return scale(m, ADD(first, MAD(ADD(first, others), rest, others)), e);
}

/* g / (g + 2), where g = e^2x - 1. */
ir_value maths_tanh(const formula *m, ir_value x) {
    ir_value size = BINARY(MIN, ABS(x), NUMBER(20)), twice = ADD(size, size);
    exponent e = round_product(m, twice, M_LOG2E);
    ir_value power = power_of_two(m, e);
    ir_value g = MAD(growth(m, reduce(m, twice, e)), power, SUB(power, NUMBER(1)));
    return BINARY(COPYSIGN, DIV(g, ADD(g, NUMBER(2))), x);
}

/* In the tail, x^2 joins the exponent once that is reduced, and so is not rounded. */
ir_value maths_erf(const formula *m, ir_value x) {
    ir_value size = BINARY(MIN, ABS(x), NUMBER(BY_TYPE(4, 6))), one = NUMBER(1);
    ir_value rest = SERIES(erf_tail, SUB(size, one));
    exponent e = round_product(m, MAD(size, size, rest), -M_LOG2E);
    sum ln2 = constant(m, M_LN2, ln2_rest);
    ir_value r = MAD(e.n, NEG(ln2.low), MAD(NEG(size), size, MAD(e.n, NEG(ln2.high), NEG(rest))));
    ir_value power = power_of_two(m, e);
    ir_value tail = MAD(growth(m, r), NEG(power), SUB(one, power));
    ir_value middle = MAD(SERIES(erf, MUL(size, size)), size, size);
    return BINARY(COPYSIGN, CHOOSE(BINARY(LT, size, NUMBER(0.875)), middle, tail), x);
}

/* ---- Logarithms ---- */

/* A positive number as 2^e (1 + f), with 1 + f within a factor of sqrt(2) of 1. */
typedef struct parts {
    ir_value e, f;
} parts;

/* The word holds e plus an offset, which keeps it positive and reaches into the sign bit. */
static parts take_apart(const formula *m, ir_value x) {
    uint64_t unit = UINT64_C(1) << m->fraction, offset = 2 * (uint64_t)m->bias;
    uint64_t least = vm_float_bits(m->type, M_SQRT1_2);
    ir_value raised = SUB(TO_BITS(MUL(x, NUMBER((double)unit))), WORD(m->fraction * unit));
    ir_value word = CHOOSE(BINARY(LT, x, FROM_BITS(WORD(unit))), raised, TO_BITS(x));
    word = ADD(word, WORD(offset * unit - least));
    ir_value e = BINARY(OR, BINARY(SHR, word, WORD(m->fraction)), TO_BITS(NUMBER(m->rounder)));
    ir_value significand = ADD(BINARY(AND, word, WORD(unit - 1)), WORD(least));
    return (parts){SUB(FROM_BITS(e), NUMBER(m->rounder + (double)offset)),
                   SUB(FROM_BITS(significand), NUMBER(1))};
}

/* `usual` if x is positive and finite, and otherwise its logarithm. */
static ir_value unless_special(const formula *m, ir_value x, ir_value usual) {
    ir_value zero = NUMBER(0), nan = FROM_BITS(WORD(-1)); /* which a comparison's mask is */
    usual = CHOOSE(BINARY(LT, x, NUMBER(INFINITY)), usual, x);
    return CHOOSE(BINARY(LT, x, zero), nan, CHOOSE(BINARY(EQ, x, zero), NUMBER(-INFINITY), usual));
}

/* ln(1 + f) = 2 atanh(s), for s = f / (2 + f). Its first term, 2s, is written f - sf, which keeps
 * the error of s small. */
static ir_value log_near_one(const formula *m, ir_value f) {
    ir_value s = DIV(f, ADD(f, NUMBER(2))), z = MUL(s, s);
    return MAD(MAD(SERIES(log, z), z, NEG(f)), s, f);
}

ir_value maths_log(const formula *m, ir_value x) {
    parts p = take_apart(m, x);
    return unless_special(m, x, MAD(p.e, NUMBER(M_LN2), log_near_one(m, p.f)));
}

ir_value maths_log2(const formula *m, ir_value x) {
    parts p = take_apart(m, x);
    return unless_special(m, x, MAD(log_near_one(m, p.f), NUMBER(M_LOG2E), p.e));
}

/* For ln(1 + f) = 2 atanh(s / 2): s = f / (1 + f / 2), and what its rounding takes from that. */
static sum fine_ratio(const formula *m, ir_value f) {
    ir_value half = MUL(f, NUMBER(0.5)), s = DIV(f, ADD(half, NUMBER(1)));
    return (sum){s, DIV(MAD(NEG(s), half, SUB(f, s)), MAD(s, NUMBER(0.5), NUMBER(1)))};
}

/* The multiples of e and s are summed exactly, and the rest is a hundredth of the result. */
ir_value maths_log10(const formula *m, ir_value x) {
    parts p = take_apart(m, x);
    sum s = fine_ratio(m, p.f), factor = constant(m, M_LOG10E, 1.098319650216765e-17);
    ir_value z = MUL(s.high, s.high);
    ir_value rest = MAD(MAD(SERIES(fine_log, z), z, NUMBER(1.0 / 12)), MUL(z, s.high), s.low);
    double two =
        BY_TYPE(0x1.344p-2, 0x1.34413509f6p-2); /* short, so that its multiples are exact */
    double two_rest = BY_TYPE(0x1.34413509f6p-2 - two, 0) + 3.694239077158931e-13;
    sum first = exact_multiply_add(m, s.high, factor.high, MUL(p.e, NUMBER(two)));
    rest = MAD(rest, factor.high, MAD(s.high, factor.low, MAD(p.e, NUMBER(two_rest), first.low)));
    return unless_special(m, x, ADD(first.high, rest));
}

/* ---- Powers ---- */

/* ln x to a dozen bits more than the type has. */
static sum fine_log(const formula *m, ir_value x) {
    parts p = take_apart(m, x);
    sum ratio = fine_ratio(m, p.f);
    ir_value s = ratio.high;
    sum square = exact_product(m, s, s), cube = exact_product(m, square.high, s);
    sum twelfth = constant(m, 1.0 / 12, 0x1p-54 / 12), ln2 = constant(m, M_LN2, ln2_rest);
    sum factor = exact_multiply_add(m, SERIES(fine_log, square.high), square.high, twelfth.high);
    sum near = exact_multiply_add(m, cube.high, factor.high, s);
    ir_value lost = MAD(MAD(square.low, s, cube.low), factor.high, ratio.low);
    lost = MAD(ADD(factor.low, twelfth.low), cube.high, lost);
    ir_value high = MAD(p.e, ln2.high, near.high);
    ir_value low = ADD(MAD(p.e, ln2.high, NEG(high)), near.high);
    return (sum){high, ADD(low, MAD(p.e, ln2.low, ADD(near.low, lost)))};
}

static ir_value is_whole(const formula *m, ir_value x) {
    return BINARY(EQ, UNARY(TRUNC, x), x);
}

ir_value maths_pow(const formula *m, ir_value x, ir_value y) {
    ir_value size = ABS(x), zero = NUMBER(0), one = NUMBER(1);
    sum ln = fine_log(m, size);
    sum product = exact_product(m, y, unless_special(m, size, ln.high));
    ir_value power = fine_exp(m, (sum){product.high, MAD(y, ln.low, product.low)});
    power = CHOOSE(BINARY(OR, BINARY(EQ, y, zero), BINARY(EQ, size, one)), one, power);

    ir_value whole = is_whole(m, y);
    ir_value odd = BINARY(AND, whole, UNARY(NOT, is_whole(m, MUL(y, NUMBER(0.5)))));
    ir_value negative = BINARY(AND, BINARY(LT, x, zero), BINARY(LT, size, NUMBER(INFINITY)));
    return CHOOSE(BINARY(AND, negative, UNARY(NOT, whole)), NUMBER(NAN),
                  CHOOSE(odd, BINARY(COPYSIGN, power, x), power));
}
