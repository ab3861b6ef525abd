/* Replaces calls of maths routines by formulas, before a schedule is chosen: so they are priced as
 * what they are, and the parts of a batch go through them side by side. A call would also have to
 * save every vector. */
#include "translator/maths/functions.h"
#include "translator/passes.h"

#include <math.h>

enum { HIGHEST_PRODUCT = 8 };

/* A constant power by products and a root, or 0. Within pow's bound, f64 allows one rounding; f32
 * is computed in f64, and allows any number. */
static ir_value multiply_out(ir_function *f, ir_value x, ir_value y) {
    kernel_type type = ir_type_of(f, x).element;
    double n = ir_is_const(f, y) ? vm_float_value(type, ir_at(f, y)->immediate) : NAN;
    bool rounds_once = n == -1 || n == 0.5 || n == 1 || n == 2;
    if (!rounds_once && !(type == KERNEL_F32 && fabs(n) <= HIGHEST_PRODUCT && fmod(n, 0.5) == 0))
        return 0;
    formula in = formula_for(f, rounds_once ? type : KERNEL_F64), *m = &in;
    ir_value base = ir_convert(f, x, m->type), product = 0;
    if (n != floor(n)) { /* the root differs from the power at -0 and -inf */
        ir_value size = ABS(base);
        product = CHOOSE(BINARY(EQ, size, NUMBER(INFINITY)), size, ABS(UNARY(SQRT, base)));
        base = size;
    }
    for (int rest = (int)fabs(n); rest; rest /= 2, base = MUL(base, base))
        if (rest % 2)
            product = product ? MUL(product, base) : base;
    return ir_convert(f, n == 0 ? NUMBER(1) : n < 0 ? DIV(NUMBER(1), product) : product, type);
}

/* 0 if the call stays. */
static ir_value formula_of(const formula *m, kernel_op op, ir_value a, ir_value b) {
    switch (op) {
    case KERNEL_OP_EXP: return maths_exp(m, a);
    case KERNEL_OP_EXP2: return maths_exp2(m, a);
    case KERNEL_OP_LOG: return maths_log(m, a);
    case KERNEL_OP_LOG2: return maths_log2(m, a);
    case KERNEL_OP_TANH: return maths_tanh(m, a);
    case KERNEL_OP_ASIN: return maths_asin(m, a);
    case KERNEL_OP_ACOS: return maths_acos(m, a);
    case KERNEL_OP_ATAN: return maths_atan(m, a);
    case KERNEL_OP_ATAN2: return maths_atan2(m, a, b);
    case KERNEL_OP_HYPOT: return maths_hypot(m, a, b);
    case KERNEL_OP_LOG10: return formula_fuses() ? maths_log10(m, a) : 0;
    case KERNEL_OP_ERF: return formula_fuses() ? maths_erf(m, a) : 0;
    case KERNEL_OP_POW: {
        ir_value product = multiply_out(m->f, a, b);
        return product || !formula_fuses() ? product : maths_pow(m, a, b);
    }
    default: return 0;
    }
}

bool ir_is_estimated(const ir_function *f, ir_value v) {
    const ir_target_traits *target = &f->context->target;
    unsigned op = ir_at(f, v)->op;
    bool beats_a_gpu = ir_type_of(f, v).element == KERNEL_F64 &&
                       (op == KERNEL_OP_SIN || op == KERNEL_OP_COS || op == KERNEL_OP_ASIN ||
                        op == KERNEL_OP_ACOS || op == KERNEL_OP_DIV);
    return target->estimates && (beats_a_gpu || !target->has_maths);
}

void ir_inline_maths(const ir_function *from, ir_function *to) {
    ir_rewrite r;
    if (!ir_rewrite_begin(&r, from, to))
        return;
    for (ir_value v = 1; v < from->code.count; v++) {
        const ir_instruction *old = ir_at(from, v);
        if (ir_is_math(from, v) && ir_is_estimated(from, v)) {
            formula m = formula_for(to, old->type.element);
            r.map[v] =
                formula_of(&m, old->op, ir_mapped(&r, v, 0), ir_mapped(&r, v, old->count - 1));
        }
        if (!r.map[v])
            ir_copy(&r, v);
    }
}
