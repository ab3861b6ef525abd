/* Unrolls in full. A loop's trips are counted by running the part of it that is all constants; the
 * body is then copied into a block until folding makes one of its breaks certain. */
#include "translator/passes.h"

#include "translator/loops.h"
#include "translator/sample.h"

enum { MOST_TRIPS = 17, MOST_UNROLLED = 320 /* instructions, for one loop */ };

/* Known only if it depends on neither the launch nor the work-item. */
static ir_sample trial_of(const ir_function *f, const ir_sample *trials, ir_value loop,
                          ir_value v) {
    if (ir_is_const(f, v))
        return (ir_sample){true, ir_at(f, v)->immediate};
    return v > loop ? trials[v - loop] : (ir_sample){0};
}

static ir_sample try_instruction(const ir_function *f, const ir_sample *trials, ir_value loop,
                                 ir_value v) {
    ir_sample operands[3] = {{0}};
    if (ir_at(f, v)->op >= IR_NONE)
        return (ir_sample){0};
    for (uint32_t i = 0; i < ir_at(f, v)->count; i++)
        operands[i] = trial_of(f, trials, loop, ir_operand(f, v, i));
    return ir_try(f, v, operands);
}

/* Whether the loop is sure to be left within the limits. */
static bool is_worth_unrolling(const ir_function *f, ir_value loop) {
    ir_value end = ir_end(f, loop), passer = loop;
    uint32_t arguments = ir_at(f, loop)->count;
    if (end - loop > MOST_UNROLLED || ir_at(f, end - 1)->op != IR_REPEAT ||
        ir_at(f, loop)->flags & IR_SYNCS || !ir_is_innermost(f, loop))
        return false;

    ir_sample trials[MOST_UNROLLED] = {0}, passed[MOST_UNROLLED];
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
