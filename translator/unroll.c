/* Unrolls in full. A loop's trips are counted by running the part of it that is all constants; the
 * body is then copied into a block until folding makes one of its breaks certain. */
#include "translator/passes.h"

#include "vm/arithmetic.h"

enum { MOST_TRIPS = 17, MOST_UNROLLED = 320 /* instructions, for one loop */ };

/* Values of a trip that do not depend on the launch or the work-item. */
typedef struct trial {
    bool known;
    uint64_t bits;
} trial;

static trial trial_of(const ir_function *f, const trial *trials, ir_value loop, ir_value v) {
    if (ir_is_const(f, v))
        return (trial){true, ir_at(f, v)->immediate};
    return v > loop ? trials[v - loop] : (trial){0};
}

static trial try_instruction(const ir_function *f, const trial *trials, ir_value loop, ir_value v) {
    const ir_instruction *at = ir_at(f, v);
    uint64_t bits[3] = {0};
    if (at->op >= IR_NONE)
        return (trial){0};
    for (uint32_t i = 0; i < at->count; i++) {
        trial operand = trial_of(f, trials, loop, ir_operand(f, v, i));
        if (!operand.known)
            return operand;
        bits[i] = operand.bits;
    }
    return (trial){true, vm_compute(at->op, ir_type_of(f, ir_operand(f, v, 0)).element,
                                    at->type.element, f->context->kernel->fast_math, bits)};
}

/* Whether the loop is sure to be left within the limits. */
static bool is_worth_unrolling(const ir_function *f, ir_value loop) {
    ir_value end = ir_end(f, loop), passer = loop;
    uint32_t arguments = ir_at(f, loop)->count;
    if (end - loop > MOST_UNROLLED || ir_at(f, end - 1)->op != IR_REPEAT ||
        ir_at(f, loop)->flags & IR_SYNCS)
        return false;
    for (ir_value v = loop + 1; v < end; v++)
        if (ir_at(f, v)->op == IR_LOOP)
            return false;

    trial trials[MOST_UNROLLED] = {0}, passed[MOST_UNROLLED];
    for (uint32_t trip = 0; trip < MOST_TRIPS && trip * (end - loop) <= MOST_UNROLLED; trip++) {
        for (uint32_t i = 0; i < arguments; i++)
            passed[i] = trial_of(f, trials, loop, ir_operand(f, passer, i));
        for (ir_value v = loop + 1; v < end; v++) {
            uint32_t index = v - loop - 1;
            trials[v - loop] =
                index < arguments ? passed[index] : try_instruction(f, trials, loop, v);
            if (ir_at(f, v)->op == IR_BREAK_IF && ir_parent(f, v) == loop &&
                trial_of(f, trials, loop, ir_operand(f, v, 0)).bits)
                return true;
        }
        passer = end - 1;
    }
    return false;
}

static void unroll(ir_rewrite *r, ir_value loop) {
    ir_value repeat = ir_end(r->from, loop) - 1;
    uint32_t arguments = ir_at(r->from, loop)->count;
    r->map[loop] = ir_open_block(r->to);
    /* The trial and folding share their arithmetic; the size limit backs them up. */
    for (ir_value passer = loop; ir_is_open(r->to); passer = repeat) {
        for (uint32_t i = 0; i < arguments; i++)
            r->scratch[i] = ir_mapped(r, passer, i);
        for (uint32_t i = 0; i < arguments; i++)
            r->map[loop + 1 + i] = r->scratch[i];
        for (ir_value v = loop + 1 + arguments; v < repeat; v++)
            ir_copy(r, v);
    }
}

void ir_unroll(const ir_function *from, ir_function *to) {
    ir_rewrite r;
    if (!ir_rewrite_begin(&r, from, to))
        return;
    for (ir_value v = 1; v < from->code.count; v++) {
        if (ir_at(from, v)->op == IR_LOOP && is_worth_unrolling(from, v)) {
            unroll(&r, v);
            v = ir_end(from, v);
        }
        ir_copy(&r, v);
    }
}
