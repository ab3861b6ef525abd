/* The pieces that formulas share. */
#include "translator/maths/formula.h"

#include "translator/passes.h"
#include "vm/cpu.h"

enum { LONGEST_CHAIN = 6, LEADING_TERMS = 2 };

formula formula_for(ir_function *f, kernel_type type) {
    return type == KERNEL_F32 ? (formula){f, type, KERNEL_U32, 23, 127, 0x1.8p23}
                              : (formula){f, KERNEL_F64, KERNEL_U64, 52, 1023, 0x1.8p52};
}

bool formula_fuses(void) {
    return vm_cpu_isa() != VM_SSE2;
}

ir_value formula_multiply_add(const formula *m, ir_value a, ir_value b, ir_value c) {
    return formula_fuses() ? ir_apply(m->f, KERNEL_OP_FMA, m->type, (ir_value[]){a, b, c})
                           : ADD(MUL(a, b), c);
}

/* Horner's rule on every `step`th term, from `last` down to no further than `first`. */
static ir_value chain(const formula *m, const double *terms, int first, int last, int step,
                      ir_value x) {
    ir_value sum = NUMBER(terms[last]);
    for (int i = last - step; i >= first; i -= step)
        sum = MAD(sum, x, NUMBER(terms[i]));
    return sum;
}

/* A long series runs as two chains, of its odd and even terms, which halves its latency. The
 * leading terms decide the rounding error, and keep to the plain rule. */
ir_value formula_series(const formula *m, const maths_series *pair, ir_value x) {
    const maths_series *series = &pair[m->type == KERNEL_F64];
    int last = series->count - 1;
    if (series->count <= LONGEST_CHAIN)
        return chain(m, series->terms, 0, last, 1, x);
    ir_value square = MUL(x, x);
    ir_value even = chain(m, series->terms, LEADING_TERMS, last & ~1, 2, square);
    ir_value odd = chain(m, series->terms, LEADING_TERMS, (last - 1) | 1, 2, square);
    ir_value sum = MAD(odd, x, even);
    for (int i = LEADING_TERMS; i-- > 0;)
        sum = MAD(sum, x, NUMBER(series->terms[i]));
    return sum;
}

void formula_end_arm(ir_function *f, ir_value region, uint32_t count, ir_value *results) {
    bool first = f->arm == region;
    ir_emit(f, IR_BREAK, IR_VOID, region, count, results);
    (first ? ir_else : ir_close)(f, region);
    for (uint32_t i = 0; i < count && !first; i++)
        results[i] = ir_receive(f, IR_RESULT, ir_type_of(f, results[i]));
}

ir_value formula_any(ir_function *f, ir_value mask) {
    return IR_EMIT(f, IR_ANY, ir_scalar(KERNEL_BOOL), 0, mask);
}

ir_value formula_unless(const formula *m, ir_value hard, ir_value usual, kernel_op op, ir_value a,
                        ir_value b) {
    if (ir_is_const(m->f, hard))
        return CHOOSE(hard, ir_binary(m->f, op, a, b), usual);
    ir_value region = ir_open_if(m->f, formula_any(m->f, hard), IR_RARE);
    ir_value mended = CHOOSE(hard, ir_binary(m->f, op, a, b), usual);
    formula_end_arm(m->f, region, 1, &mended);
    formula_end_arm(m->f, region, 1, &usual);
    return usual;
}
