/* Tests that only items at the edge of the range fail would otherwise make masks in every trip of a
 * loop, or gathers of an index that is reflected. One bet ahead of the loop decides them all. */
#include "fallback/jit/bets.h"

#include "fallback/jit/hope.h"
#include "translator/axes.h"
#include "translator/bounds.h"
#include "translator/loops.h"
#include "translator/sample.h"

enum { DEEPEST_CONDITION = 6, DEEPEST_LIMIT = 3 };

typedef struct verdict {
    ir_value until; /* the last instruction for which it stands */
    bool holds;
} verdict;

typedef struct judge {
    ir_rewrite rewrite;
    ir_bounder bounder;
    ir_corners corners; /* of the new function */
    const ir_axes *of;
    ir_value *exits;   /* by LOOP: the test at its start, if it has one */
    verdict *verdicts; /* by comparison */
} judge;

static bool is_linear(const ir_axes *value) {
    bool linear = true;
    for (int a = 0; a < IR_AXES; a++)
        linear &= value->along[a].gait <= IR_LINEAR;
    return linear;
}

static bool is_logic(unsigned op) {
    return op == KERNEL_OP_AND || op == KERNEL_OP_OR || op == KERNEL_OP_NOT;
}

/* The operand of a branch or a select that is worth deciding, or else 0. Outside loops the widener
 * has a better bet on branches; and bounds do not hold at the test that ends a loop. */
static ir_value costly_condition(const judge *j, ir_value v) {
    const ir_function *f = j->rewrite.from;
    unsigned op = ir_at(f, v)->op;
    ir_value loop = ir_loop_around(f, v);
    if (op == IR_IF || op == IR_BREAK_IF)
        return loop && !ir_leaves(f, v, loop) ? ir_operand(f, v, 0) : 0;
    if (op != KERNEL_OP_SELECT || !ir_is_irregular(&j->of[v]) || v < j->exits[loop])
        return 0;
    for (uint32_t i = 0; i < 2; i++)
        if (j->of[ir_operand(f, v, i)].varies && is_linear(&j->of[ir_operand(f, v, i)]))
            return ir_operand(f, v, 2);
    return 0;
}

/* Whether it is made from a parameter that is a number. */
static bool follows_number(const ir_function *f, ir_value v, int depth) {
    const vm_function *kernel = f->context->kernel;
    const ir_instruction *at = ir_at(f, v);
    bool follows = false;
    for (uint32_t i = 0; at->op == IR_WORD && i < kernel->parameter_count; i++)
        follows |= kernel->variables.at[i].word == at->immediate;
    for (uint32_t i = 0; at->op < IR_NONE && i < at->count && depth < DEEPEST_LIMIT; i++)
        follows |= follows_number(f, ir_operand(f, v, i), depth + 1);
    return follows;
}

/* Bets that `low op high` throughout the code from `place` on, if that is likely. A lower limit
 * that is not a constant may well rise from launch to launch, as the step of an elimination does.
 * So may `i < active` fall; and its mask, which is the same in every trip, costs little. */
static bool bet_on_order(judge *j, ir_value place, kernel_op op, ir_value low, ir_value high) {
    ir_function *f = j->rewrite.to;
    if (!j->of[low].varies && !ir_is_const(j->rewrite.from, low))
        return false;
    if (low < place && high < place && ir_at(j->rewrite.from, place)->op == IR_LOOP &&
        follows_number(j->rewrite.from, high, 0))
        return false;
    ir_bounds a = ir_bounds_of(&j->bounder, place, low), b = ir_bounds_of(&j->bounder, place, high);
    ir_value holds = ir_binary(f, KERNEL_OP_AND, ir_binary(f, op, a.high.value, b.low.value),
                               ir_binary(f, KERNEL_OP_AND, a.needs, b.needs));
    if (!ir_holds_at_corners(&j->corners, holds))
        return false;
    jit_assume(f, holds, 0);
    return true;
}

static void try_to_decide(judge *j, ir_value place, ir_value until, ir_value v, int depth) {
    const ir_function *f = j->rewrite.from;
    const ir_instruction *at = ir_at(f, v);
    for (uint32_t i = 0; is_logic(at->op) && i < at->count && depth < DEEPEST_CONDITION; i++)
        try_to_decide(j, place, until, ir_operand(f, v, i), depth + 1);
    if ((at->op != KERNEL_OP_LT && at->op != KERNEL_OP_LE) || j->verdicts[v].until >= until)
        return;
    ir_value a = ir_operand(f, v, 0), b = ir_operand(f, v, 1);
    if (!ir_has_interval(ir_type_of(f, a).element) || !j->of[a].varies == !j->of[b].varies ||
        !is_linear(&j->of[a]) || !is_linear(&j->of[b]))
        return;
    bool holds = bet_on_order(j, place, at->op, a, b);
    if (holds || bet_on_order(j, place, at->op == KERNEL_OP_LT ? KERNEL_OP_LE : KERNEL_OP_LT, b, a))
        j->verdicts[v] = (verdict){until, holds};
}

/* A condition as it is for one of its users. */
static ir_value decided(judge *j, ir_value user, ir_value v, int depth) {
    const ir_function *f = j->rewrite.from;
    const ir_instruction *at = ir_at(f, v);
    if (j->verdicts[v].until >= user)
        return ir_bool(j->rewrite.to, j->verdicts[v].holds);
    if (!is_logic(at->op) || depth == DEEPEST_CONDITION)
        return j->rewrite.map[v];
    ir_value operands[3] = {0};
    for (uint32_t i = 0; i < at->count; i++)
        operands[i] = decided(j, user, ir_operand(f, v, i), depth + 1);
    return ir_apply(j->rewrite.to, at->op, KERNEL_BOOL, operands);
}

void jit_bet_on_borders(const ir_function *from, ir_function *to) {
    jit_hope hope = jit_find_hope(from);
    judge j = {.corners = ir_begin_corners(to),
               .of = ir_analyse_axes(from, IR_RANGE_AXES, NULL),
               .exits = ir_new_values(to, from->code.count),
               .verdicts = ARENA_NEW(&to->context->memory, verdict, from->code.count)};
    ir_rewrite *r = &j.rewrite;
    if (!ir_rewrite_begin(r, from, to) || !ir_bounder_begin(&j.bounder, r))
        return;
    for (ir_value v = 1; v < from->code.count; v++)
        j.exits[v] = ir_at(from, v)->op == IR_LOOP ? ir_count_loop(from, v).exit : 0;
    for (ir_value v = 1; v < from->code.count; v++) {
        ir_value until = ir_at(from, v)->op == IR_LOOP ? ir_end(from, v) : v;
        bool is_place = hope.repeatable[v] && !ir_loop_around(from, v);
        for (ir_value user = v; is_place && user <= until && ir_is_open(to); user++)
            try_to_decide(&j, v, until, costly_condition(&j, user), 0);
        ir_value condition = costly_condition(&j, v), plain = r->map[condition];
        r->map[condition] = condition ? decided(&j, v, condition, 0) : 0;
        ir_copy(r, v);
        r->map[condition] = plain;
    }
}
