/* Integers divide as floats where those hold them with bits to spare, which 64-bit ones are tested
 * for as they run. What depends only on a divisor that all lanes share folds into scalar code. */
#include "translator/maths/divide.h"

#include <math.h>

/* An f64 can divide integers from -2^SMALL_BITS up to 2^SMALL_BITS. */
enum { SMALL_BITS = 50 };

static bool is_shared(const ir_function *f, ir_value v) {
    return ir_is_const(f, v) || ir_at(f, v)->op == IR_SPLAT;
}

static ir_value like(ir_function *f, ir_value v, uint64_t bits) {
    return ir_const(f, ir_type_of(f, v), bits);
}

/* ---- By floats ---- */

/* For a small integer. Few processors convert vectors of 64 bits. */
static ir_value to_float(const formula *m, ir_value v) {
    if (kernel_type_size(ir_type_of(m->f, v).element) < 8 || is_shared(m->f, v))
        return ir_convert(m->f, v, m->type);
    ir_value rounder = NUMBER(m->rounder);
    return SUB(FROM_BITS(ADD(ir_convert(m->f, v, m->bits), TO_BITS(rounder))), rounder);
}

/* For a float that has had the rounder added. */
static ir_value to_integer(const formula *m, ir_value rounded, kernel_type type) {
    return ir_convert(m->f, SUB(TO_BITS(rounded), TO_BITS(NUMBER(m->rounder))), type);
}

static ir_value reciprocal_of(const formula *m, ir_value b) {
    return DIV(NUMBER(1), to_float(m, b));
}

/* With a moved towards zero by (|b| - 1) / 2, the truncated quotient is the nearest whole number,
 * by a margin of 1 / 2|b|. That covers the two roundings of a reciprocal and a product. */
static maths_division divide_small(const formula *m, ir_value a, ir_value b, bool steady) {
    kernel_type type = ir_type_of(m->f, a).element;
    ir_value x = to_float(m, a), y = to_float(m, b), rounder = NUMBER(m->rounder);
    ir_value shift = MAD(vm_is_signed(type) ? ABS(y) : y, NUMBER(0.5), NUMBER(-0.5));
    ir_value moved = SUB(x, vm_is_signed(type) ? BINARY(COPYSIGN, shift, x) : shift);
    ir_value rounded = steady || is_shared(m->f, b) ? MAD(moved, reciprocal_of(m, b), rounder)
                                                    : ADD(DIV(moved, y), rounder);
    ir_value quotient = to_integer(m, rounded, type);
    if (kernel_type_size(type) < 8)
        return (maths_division){quotient, SUB(a, MUL(quotient, b))};
    ir_value raised = FROM_BITS(ADD(ir_convert(m->f, a, m->bits), TO_BITS(rounder)));
    return (maths_division){quotient, to_integer(m, MAD(SUB(rounder, rounded), y, raised), type)};
}

/* ---- 64 bits ---- */

/* A word that is below 2^(SMALL_BITS + 1) if the value is small. */
static ir_value excess(const formula *m, ir_value v) {
    ir_value word = ir_convert(m->f, v, m->bits);
    return vm_is_signed(ir_type_of(m->f, v).element) ? ADD(word, WORD(UINT64_C(1) << SMALL_BITS))
                                                     : BINARY(OR, word, BINARY(SHL, word, WORD(1)));
}

static ir_value magnitude(const formula *m, ir_value v) {
    return ir_convert(m->f, ABS(v), m->bits);
}

static ir_value inverse_of(const formula *m, ir_value b) {
    return DIV(WORD(UINT64_MAX), magnitude(m, b));
}

/* Gives a magnitude the type and the sign of `model`. */
static ir_value signed_as(const formula *m, ir_value size, ir_value model) {
    kernel_type type = ir_type_of(m->f, model).element;
    ir_value v = ir_convert(m->f, size, type);
    return vm_is_signed(type) ? CHOOSE(BINARY(LT, model, like(m->f, model, 0)), NEG(v), v) : v;
}

/* Barrett's way: the upper half of a product with the inverse is the quotient, or one short. */
static maths_division divide_by_inverse(const formula *m, ir_value a, ir_value b) {
    ir_value x = magnitude(m, a), y = magnitude(m, b);
    ir_value guess = BINARY(MUL_HIGH, x, inverse_of(m, b)), rest = SUB(x, MUL(guess, y));
    ir_value right = BINARY(LT, rest, y);
    return (maths_division){
        signed_as(m, CHOOSE(right, guess, ADD(guess, WORD(1))), BINARY(XOR, a, b)),
        signed_as(m, CHOOSE(right, rest, SUB(rest, y)), a)};
}

static maths_division divide_by_lane(const formula *m, ir_value a, ir_value b) {
    ir_value quotient = DIV(a, b);
    return (maths_division){quotient, SUB(a, MUL(quotient, b))};
}

static maths_division divide_wide(const formula *m, ir_value a, ir_value b, bool steady) {
    ir_function *f = m->f;
    bool shared = is_shared(f, b);
    if (steady) /* these could not leave the loop from inside an arm */
        reciprocal_of(m, b);
    if (steady && shared)
        inverse_of(m, b);
    ir_value both = BINARY(OR, excess(m, a), excess(m, b));
    ir_value large = BINARY(NE, BINARY(SHR, both, WORD(SMALL_BITS + 1)), WORD(0));
    if (ir_is_const(f, large)) /* because of b alone */
        return divide_by_inverse(m, a, b);
    ir_value region = ir_open_if(f, formula_any(f, large), shared ? 0 : IR_RARE);
    maths_division result = {0};
    for (int arm = 0; arm < 2; arm++) {
        result = arm ? divide_small(m, a, b, steady)
                     : (shared ? divide_by_inverse : divide_by_lane)(m, a, b);
        ir_value passed[] = {result.quotient, result.remainder};
        formula_end_arm(f, region, 2, passed);
        result = (maths_division){passed[0], passed[1]};
    }
    return result;
}

maths_division maths_divide(ir_function *f, ir_value a, ir_value b, bool steady) {
    size_t size = kernel_type_size(ir_type_of(f, a).element);
    formula in = formula_for(f, size < 4 ? KERNEL_F32 : KERNEL_F64), *m = &in;
    maths_division result = (size < 8 ? divide_small : divide_wide)(m, a, b, steady);
    ir_value zero = like(f, a, 0), by_zero = BINARY(EQ, b, zero);
    return (maths_division){CHOOSE(by_zero, zero, result.quotient),
                            CHOOSE(by_zero, zero, result.remainder)};
}

/* ---- Floats ---- */

/* A quarter more covers the error in a quotient that is not huge, even one by a reciprocal. The
 * whole part is then right or one too great, and either way leaves a rest that a float holds. */
ir_value maths_fmod(const formula *m, ir_value a, ir_value b) {
    ir_value x = ABS(a), y = ABS(b), whole = UNARY(TRUNC, ADD(DIV(x, y), NUMBER(0.25)));
    ir_value rest = MAD(NEG(whole), y, x);
    rest = CHOOSE(BINARY(LT, rest, NUMBER(0)), ADD(rest, y), rest);
    ir_value easy = BINARY(AND, BINARY(LT, whole, NUMBER(BY_TYPE(0x1p20, 0x1p49))),
                           BINARY(LT, y, NUMBER(INFINITY)));
    return formula_unless(m, UNARY(NOT, easy), BINARY(COPYSIGN, rest, a), KERNEL_OP_FMOD, a, b);
}
