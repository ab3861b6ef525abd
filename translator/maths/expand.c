/* Spells out the slow operations whose quick forms only show in widened code: they test all lanes
 * at once, or gain from an operand that the lanes share or that a loop leaves alone. */
#include "translator/loops.h"
#include "translator/maths/divide.h"
#include "translator/maths/functions.h"
#include "translator/passes.h"

/* What is known of an old value as a first operand. */
typedef struct uses {
    bool sine, cosine, quotient;
    ir_value divisor; /* the old value that it was last divided by, which gave: */
    maths_division division;
} uses;

typedef struct expander {
    ir_rewrite rewrite;
    uses *of;
} expander;

/* Whether a value comes from before the innermost loop around `user`. */
static bool is_steady(const ir_function *f, ir_value v, ir_value user) {
    return v < ir_loop_around(f, user);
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

static ir_value scalar_remainder(ir_function *f, ir_value a, ir_value b) {
    ir_value whole = ir_binary(f, KERNEL_OP_MUL, ir_binary(f, KERNEL_OP_DIV, a, b), b);
    ir_value zero = ir_const(f, ir_type_of(f, b), 0);
    return ir_select(f, zero, ir_binary(f, KERNEL_OP_SUB, a, whole),
                     ir_binary(f, KERNEL_OP_EQ, b, zero));
}

/* A quotient and a remainder share one division. */
static ir_value divide_integers(expander *e, ir_value v) {
    ir_rewrite *r = &e->rewrite;
    ir_value b = ir_operand(r->from, v, 1);
    uses *known = &e->of[ir_operand(r->from, v, 0)];
    if (ir_type_of(r->from, b).lanes == 1 && !ir_is_const(r->from, b) &&
        ir_at(r->from, v)->op == KERNEL_OP_REM && known->quotient)
        return scalar_remainder(r->to, ir_mapped(r, v, 0), r->map[b]);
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
    bool steadier = is_steady(r->from, b, v) && !is_steady(r->from, ir_operand(r->from, v, 0), v);
    if (ir_at(r->from, b)->op != IR_SPLAT && !steadier)
        return 0;
    return MUL(ir_mapped(r, v, 0), DIV(NUMBER(1), r->map[b]));
}

/* The operand of an instruction with that opcode, or else 0. */
static ir_value inside(const ir_function *f, ir_value v, kernel_op op, uint32_t index) {
    return ir_at(f, v)->op == op ? ir_operand(f, v, index) : 0;
}

/* The x for which the value is `x < 0 ? x + step : x`, or else 0. */
static ir_value raised_if_negative(const ir_function *f, ir_value v, uint64_t step) {
    ir_value sum = inside(f, v, KERNEL_OP_SELECT, 0), x = inside(f, v, KERNEL_OP_SELECT, 1);
    ir_value test = inside(f, v, KERNEL_OP_SELECT, 2);
    return inside(f, sum, KERNEL_OP_ADD, 0) == x &&
                   ir_equals(f, inside(f, sum, KERNEL_OP_ADD, 1), step) &&
                   inside(f, test, KERNEL_OP_LT, 0) == x &&
                   ir_equals(f, inside(f, test, KERNEL_OP_LT, 1), 0)
               ? x
               : 0;
}

/* The divisor of a signed vector's DIV or REM, if it is a power of two; or else 0. */
static uint64_t power_dividing(const ir_function *f, ir_value v, kernel_op op) {
    const ir_instruction *b = ir_at(f, inside(f, v, op, 1));
    bool fits = b->op == IR_CONST && b->type.lanes > 1 && vm_is_signed(b->type.element) &&
                vm_extend(b->type.element, b->immediate) > 0;
    return fits && !(b->immediate & (b->immediate - 1)) ? b->immediate : 0;
}

/* The library's floor_mod by a power of two is a mask. Until now it had to stay a remainder, which
 * the axis analysis can follow, and which may since have been narrowed to a type that holds it. */
static ir_value mask_remainder(const ir_rewrite *r, ir_value v) {
    const ir_function *f = r->from;
    ir_type type = ir_type_of(f, v);
    ir_value held = ir_operand(f, v, 1), wide = inside(f, held, KERNEL_OP_CONVERT, 0);
    ir_value remainder = wide ? wide : held;
    uint64_t power = power_dividing(f, remainder, KERNEL_OP_REM);
    if (!power || !vm_is_signed(type.element) || !raised_if_negative(f, v, power) ||
        power > vm_wrap(type.element, UINT64_MAX) / 2)
        return 0;
    return ir_binary(r->to, KERNEL_OP_AND,
                     ir_convert(r->to, ir_mapped(r, remainder, 0), type.element),
                     ir_const(r->to, type, power - 1));
}

/* And its floor_div is a shift. */
static ir_value shift_quotient(const ir_rewrite *r, ir_value v) {
    const ir_function *f = r->from;
    uint64_t power = power_dividing(f, ir_operand(f, v, 0), KERNEL_OP_DIV);
    ir_value moved = inside(f, ir_operand(f, v, 0), KERNEL_OP_DIV, 0);
    ir_value a = power ? raised_if_negative(f, moved, 1) : 0;
    return a && inside(f, ir_operand(f, v, 1), KERNEL_OP_CONVERT, 0) == ir_operand(f, moved, 2)
               ? ir_binary(r->to, KERNEL_OP_SHR, r->map[a],
                           ir_const(r->to, ir_type_of(f, v), (uint64_t)__builtin_ctzll(power)))
               : 0;
}

static ir_value expand_integer(expander *e, ir_value v) {
    switch (ir_at(e->rewrite.from, v)->op) {
    case KERNEL_OP_DIV:
    case KERNEL_OP_REM: return divide_integers(e, v);
    case KERNEL_OP_SELECT: return mask_remainder(&e->rewrite, v);
    case KERNEL_OP_SUB: return shift_quotient(&e->rewrite, v);
    default: return 0;
    }
}

static ir_value expand_float(const expander *e, ir_value v) {
    const ir_rewrite *r = &e->rewrite;
    const ir_instruction *old = ir_at(r->from, v);
    formula m = formula_for(r->to, old->type.element);
    bool fast = ir_is_estimated(r->from, v);
    switch (old->op) {
    case KERNEL_OP_DIV: return fast ? divide_floats(r, &m, v) : 0;
    case KERNEL_OP_FMOD:
        return formula_fuses() && !r->to->context->target.has_maths
                   ? maths_fmod(&m, ir_mapped(r, v, 0), ir_mapped(r, v, 1))
                   : 0;
    case KERNEL_OP_SIN:
    case KERNEL_OP_COS:
    case KERNEL_OP_TAN: {
        const uses *angle = &e->of[ir_operand(r->from, v, 0)];
        return fast && formula_fuses()
                   ? maths_wave(&m, old->op, ir_mapped(r, v, 0), angle->sine && angle->cosine)
                   : 0;
    }
    default: return 0;
    }
}

void ir_expand_arithmetic(const ir_function *from, ir_function *to) {
    expander e = {.of = ARENA_NEW(&to->context->memory, uses, from->code.count)};
    if (!ir_rewrite_begin(&e.rewrite, from, to))
        return;
    for (ir_value v = 1; v < from->code.count; v++) {
        if (ir_at(from, v)->op == KERNEL_OP_SIN)
            e.of[ir_operand(from, v, 0)].sine = true;
        if (ir_at(from, v)->op == KERNEL_OP_DIV)
            e.of[ir_operand(from, v, 0)].quotient = true;
        if (ir_at(from, v)->op == KERNEL_OP_COS)
            e.of[ir_operand(from, v, 0)].cosine = true;
    }
    bool changed = false;
    for (ir_value v = 1; v < from->code.count; v++) {
        bool real = vm_is_float(ir_type_of(from, v).element);
        e.rewrite.map[v] = real ? expand_float(&e, v) : expand_integer(&e, v);
        changed |= e.rewrite.map[v] != 0;
        if (!e.rewrite.map[v])
            ir_copy(&e.rewrite, v);
    }
    if (changed && !ir_failed(to->context)) {
        ir_run(to, ir_remove_dead);
        ir_run(to, ir_hoist);
    }
}
