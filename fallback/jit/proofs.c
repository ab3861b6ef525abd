/* A check becomes a bet on the ends of its index, made once for a whole loop. */
#include "fallback/jit/bets.h"

#include "fallback/jit/hope.h"
#include "translator/axes.h"
#include "translator/bounds.h"
#include "translator/indices.h"
#include "translator/sample.h"

typedef struct prover {
    ir_rewrite rewrite;
    ir_bounder bounder;
    ir_sampler sampler; /* of the new function */
    jit_hope hope;
    const ir_axes *of;
    ir_value *tokens; /* by CHECK: the ASSUME that stands for it */
} prover;

static void try_to_prove(prover *p, ir_value place, ir_value check) {
    const ir_function *from = p->rewrite.from;
    ir_function *f = p->rewrite.to;
    ir_bounds index = ir_bounds_of(&p->bounder, place, ir_plain_index(from, check));
    ir_bounds extent = ir_bounds_of(&p->bounder, place, ir_operand(from, check, 1));
    ir_value holds = ir_binary(f, KERNEL_OP_LT, index.high.value, extent.low.value);
    if (index.low.range.low < 0)
        holds = ir_binary(f, KERNEL_OP_AND, holds,
                          ir_binary(f, KERNEL_OP_LE, ir_i64(f, 0), index.low.value));
    holds =
        ir_binary(f, KERNEL_OP_AND, holds, ir_binary(f, KERNEL_OP_AND, index.needs, extent.needs));
    ir_sample sample = ir_sample_of(&p->sampler, holds);
    /* With ends that are not merely those of a type, and no branch that might have excused it. */
    bool is_tight =
        !(ir_is_const(f, index.high.value) && index.high.range.high > IR_SMALL_FLOAT / 4) &&
        !(ir_is_const(f, index.low.value) && index.low.range.low < 0) &&
        (ir_parent(from, check) == place || ir_at(from, check)->arm == ir_at(from, place)->arm);
    /* It may come to owe something to the branches and proofs before it, and so stays below them.
     */
    bool is_free = place == 1 && ir_equals(f, holds, true);
    if (sample.known ? sample.bits : is_tight)
        p->tokens[check] = jit_assume(f, holds, is_free ? 0 : place);
}

/* A linear check that is a guard already, and runs once, costs no more than its proof would. */
static bool is_worth_proving(const prover *p, ir_value check) {
    return !p->hope.bets[check] || ir_is_irregular(&p->of[check]);
}

/* The end of the code that proofs at this place cover, or 0 if it is no place for any. */
static ir_value end_of_scope(const prover *p, ir_value place) {
    const ir_function *f = p->rewrite.from;
    if (!p->hope.repeatable[place])
        return 0;
    if (place > 1 && place + 1 < f->code.count && p->hope.repeatable[place + 1])
        return ir_at(f, place)->op == IR_LOOP ? ir_end(f, place) : 0;
    ir_value end = place;
    while (end < f->code.count && ir_at(f, end)->arm >= ir_at(f, place)->arm)
        end++;
    return end;
}

void jit_prove_checks(const ir_function *from, ir_function *to) {
    prover p = {.sampler = {.f = to},
                .hope = jit_find_hope(from),
                .of = ir_analyse_axes(from, IR_RANGE_AXES, NULL),
                .tokens = ir_new_values(to, from->code.count)};
    ir_rewrite *r = &p.rewrite;
    if (!ir_rewrite_begin(r, from, to) || !ir_bounder_begin(&p.bounder, r))
        return;
    for (ir_value v = 1; v < from->code.count; v++) {
        for (ir_value later = v, end = end_of_scope(&p, v); later < end && ir_is_open(to); later++)
            if (ir_at(from, later)->op == IR_CHECK && !p.tokens[later] &&
                is_worth_proving(&p, later))
                try_to_prove(&p, v, later);
        if (p.tokens[v])
            r->map[v] = IR_EMIT(to, IR_PROVEN, ir_type_of(from, v), 0,
                                r->map[ir_plain_index(from, v)], ir_mapped(r, v, 1), p.tokens[v]);
        else
            ir_copy(r, v);
    }
}
