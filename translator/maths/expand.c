/* Spells out the slow operations whose quick forms only show in widened code: they test all lanes
 * at once, or gain from an operand that the lanes share or that a loop leaves alone. */
#include "translator/maths/divide.h"
#include "translator/maths/functions.h"
#include "translator/passes.h"

/* What is known of an old value as a first operand. */
typedef struct uses {
    bool sine, cosine;
    ir_value divisor; /* the old value that it was last divided by, which gave: */
    maths_division division;
} uses;

typedef struct expander {
    ir_rewrite rewrite;
    uses *of;
} expander;

/* Whether a value comes from before the innermost loop around `user`. */
static bool is_steady(const ir_function *f, ir_value v, ir_value user) {
    ir_value loop = ir_parent(f, user);
    while (loop && ir_at(f, loop)->op != IR_LOOP)
        loop = ir_parent(f, loop);
    return v < loop;
}

/* LLVM does well with a constant, unless it takes a product of 128 bits. */
static bool divides_slowly(const ir_function *f, ir_value b) {
    const ir_instruction *at = ir_at(f, b);
    return at->type.lanes > 1 && (at->op != IR_CONST || (kernel_type_size(at->type.element) == 8 &&
                                                         at->immediate & (at->immediate - 1)));
}

static bool is_in_scope(const ir_function *f, ir_value v) {
    return !(ir_at(f, ir_at(f, v)->arm)->flags & IR_CLOSED);
}

/* A quotient and a remainder share one division. */
static ir_value divide_integers(expander *e, ir_value v) {
    ir_rewrite *r = &e->rewrite;
    ir_value b = ir_operand(r->from, v, 1);
    uses *known = &e->of[ir_operand(r->from, v, 0)];
    if (!divides_slowly(r->from, b))
        return 0;
    if (known->divisor != b || !is_in_scope(r->to, known->division.remainder) ||
        !is_in_scope(r->to, known->division.quotient))
        known->division =
            maths_divide(r->to, ir_mapped(r, v, 0), r->map[b], is_steady(r->from, b, v));
    known->divisor = b;
    return ir_at(r->from, v)->op == KERNEL_OP_DIV ? known->division.quotient
                                                  : known->division.remainder;
}

/* By the reciprocal, where that is computed less often than the quotient. */
static ir_value divide_floats(const ir_rewrite *r, const formula *m, ir_value v) {
    ir_value b = ir_operand(r->from, v, 1);
    if (ir_at(r->from, b)->op != IR_SPLAT && !is_steady(r->from, b, v))
        return 0;
    return MUL(ir_mapped(r, v, 0), DIV(NUMBER(1), r->map[b]));
}

/* 0 if the instruction stays. */
static ir_value expand(expander *e, ir_value v) {
    ir_rewrite *r = &e->rewrite;
    const ir_instruction *old = ir_at(r->from, v);
    if ((old->op == KERNEL_OP_DIV || old->op == KERNEL_OP_REM) && vm_is_integer(old->type.element))
        return divide_integers(e, v);
    if (!r->to->context->target.estimates)
        return 0;
    formula m = formula_for(r->to, old->type.element);
    if (old->op == KERNEL_OP_DIV)
        return divide_floats(r, &m, v);
    if ((old->op != KERNEL_OP_SIN && old->op != KERNEL_OP_COS) || !formula_fuses())
        return 0;
    const uses *angle = &e->of[ir_operand(r->from, v, 0)];
    return maths_wave(&m, old->op, ir_mapped(r, v, 0), angle->sine && angle->cosine);
}

static void expand_all(const ir_function *from, ir_function *to) {
    expander e = {.of = ARENA_NEW(&to->context->memory, uses, from->code.count)};
    if (!ir_rewrite_begin(&e.rewrite, from, to))
        return;
    for (ir_value v = 1; v < from->code.count; v++) {
        if (ir_at(from, v)->op == KERNEL_OP_SIN)
            e.of[ir_operand(from, v, 0)].sine = true;
        if (ir_at(from, v)->op == KERNEL_OP_COS)
            e.of[ir_operand(from, v, 0)].cosine = true;
    }
    for (ir_value v = 1; v < from->code.count; v++) {
        e.rewrite.map[v] = expand(&e, v);
        if (!e.rewrite.map[v])
            ir_copy(&e.rewrite, v);
    }
}

void ir_expand_arithmetic(ir_function *f) {
    uint32_t size = f->code.count;
    ir_run(f, expand_all);
    if (f->code.count > size) {
        ir_run(f, ir_remove_dead);
        ir_run(f, ir_hoist);
    }
}
