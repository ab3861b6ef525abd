/* Shorthand for writing formulas as IR, on scalars or vectors. The macros take the formula `m` from
 * the scope that they are used in. */
#ifndef TRANSLATOR_MATHS_FORMULA_H
#define TRANSLATOR_MATHS_FORMULA_H

#include "translator/build.h"
#include "translator/maths/series.h"

typedef struct formula {
    ir_function *f;
    kernel_type type, bits; /* a float type, and the unsigned one of its size */
    int fraction, bias;     /* the bits below the exponent, and the exponent of 1 */
    /* Adding this rounds a number of less than a third its size to a whole one, which it leaves in
     * the low bits in two's complement. */
    double rounder;
} formula;

formula formula_for(ir_function *f, kernel_type type);

/* Whether the processor has fused multiply-add. */
bool formula_fuses(void);

/* a * b + c, with one rounding if the processor can. */
ir_value formula_multiply_add(const formula *m, ir_value a, ir_value b, ir_value c);

/* P(x), from the pair's series for the type. */
ir_value formula_series(const formula *m, const maths_series *pair, ir_value x);

/* Ends an arm of an IF, whose condition is not a constant, with these results. After the second
 * arm, they become the IF's own. */
void formula_end_arm(ir_function *f, ir_value region, uint32_t count, ir_value *results);

/* Whether a bool holds in any lane. */
ir_value formula_any(ir_function *f, ir_value mask);

/* `usual`, but for the lanes that are `hard`, which seldom any is: those get op(a, b) from its
 * routine. Only they do, so that a lane's neighbours make no difference to it. */
ir_value formula_unless(const formula *m, ir_value hard, ir_value usual, kernel_op op, ir_value a,
                        ir_value b);

#define BY_TYPE(f32, f64) (m->type == KERNEL_F32 ? (f32) : (f64))

#define NUMBER(x) ir_const(m->f, ir_scalar(m->type), vm_float_bits(m->type, x))
#define WORD(x) ir_const(m->f, ir_scalar(m->bits), (uint64_t)(x))
#define TO_BITS(a) ir_apply(m->f, KERNEL_OP_BITCAST, m->bits, (ir_value[3]){a})
#define FROM_BITS(a) ir_apply(m->f, KERNEL_OP_BITCAST, m->type, (ir_value[3]){a})

#define UNARY(op, a) ir_unary(m->f, KERNEL_OP_##op, a)
#define BINARY(op, a, b) ir_binary(m->f, KERNEL_OP_##op, a, b)
#define ADD(a, b) BINARY(ADD, a, b)
#define SUB(a, b) BINARY(SUB, a, b)
#define MUL(a, b) BINARY(MUL, a, b)
#define DIV(a, b) BINARY(DIV, a, b)
#define NEG(a) UNARY(NEG, a)
#define ABS(a) UNARY(ABS, a)
#define MAD(a, b, c) formula_multiply_add(m, a, b, c)
#define SERIES(name, x) formula_series(m, maths_##name##_series, x)
#define CHOOSE(condition, a, b) ir_select(m->f, a, b, condition)

#endif
