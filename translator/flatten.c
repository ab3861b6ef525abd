/* A nest of blocks and ifs that only computes a little becomes selects. An `if` that does the same,
 * but may jump further, becomes a conditional break. */
#include "translator/flatten.h"

enum { MOST_SPECULATED = 16, LOAD_COST = 4, LONGEST_NEST = 96 /* instructions */ };

/* A load has no checks of its own, so here it is safe unless the arm has some. */
static bool may_speculate(const ir_rewrite *r, ir_value v) {
    const ir_function *f = r->from;
    return ir_is_cheap(f, v) || (ir_at(f, v)->op == IR_PROVEN && r->moves_proofs) ||
           (ir_at(f, v)->op == IR_LOAD && ir_may_read_early(f, IR_LOAD, ir_operand(f, v, 0)));
}

static int cost_of(const ir_function *f, ir_value v) {
    return ir_at(f, v)->op == IR_LOAD ? LOAD_COST : !ir_is_const(f, v);
}

/* ---- Nests ---- */

/* What comes before the first branch runs anyway, and may be anything. */
static bool is_light_nest(const ir_rewrite *r, ir_value region) {
    const ir_function *f = r->from;
    bool branched = false;
    int cost = 0;
    if (ir_end(f, region) - region > LONGEST_NEST)
        return false;
    for (ir_value v = region; v < ir_end(f, region); v++) {
        const ir_instruction *at = ir_at(f, v);
        ir_class class = ir_class_of(at->op);
        branched |= at->op == IR_IF || at->op == IR_BREAK_IF;
        if (at->op == IR_LOOP || at->op == IR_PHASE || at->op == IR_TRAP || at->op == IR_REPEAT ||
            (class == IR_CLASS_JUMP && ir_target(f, v) < region))
            return false;
        if (class == IR_CLASS_JUMP || class == IR_CLASS_STRUCTURE || !branched)
            continue;
        cost += may_speculate(r, v) ? cost_of(f, v) : 2 * MOST_SPECULATED + 1;
    }
    return branched && cost <= 2 * MOST_SPECULATED;
}

/* Items arrive at a region's end by one break each, so the order of the selects does not matter. */
static void arrive(ir_rewrite *r, ir_value jump, ir_value taken, ir_value *arrived) {
    for (uint32_t i = ir_first_passed(r->from, jump); i < ir_at(r->from, jump)->count; i++) {
        ir_value *result = &r->map[ir_receiver(r->from, jump, i)];
        *result = *arrived ? ir_select(r->to, *result, ir_mapped(r, jump, i), *arrived)
                           : ir_mapped(r, jump, i);
    }
    *arrived = *arrived ? ir_binary(r->to, KERNEL_OP_OR, *arrived, taken) : taken;
}

static ir_value unless(ir_function *f, ir_value active, ir_value condition) {
    return ir_binary(f, KERNEL_OP_AND, active, ir_unary(f, KERNEL_OP_NOT, condition));
}

static void flatten_nest(ir_rewrite *r, ir_value region) {
    const ir_function *f = r->from;
    /* By region within it: whether an item has entered, and whether it has broken to the end. */
    ir_value entered[LONGEST_NEST] = {0}, arrived[LONGEST_NEST] = {0},
             active = ir_bool(r->to, true);
    for (ir_value v = region; v < ir_end(f, region); v++) {
        ir_value named = (ir_value)ir_at(f, v)->immediate;
        switch (ir_at(f, v)->op) {
        case IR_BLOCK:
        case IR_RESULT: break;
        case IR_IF:
            entered[v - region] = active;
            active = ir_binary(r->to, KERNEL_OP_AND, active, ir_mapped(r, v, 0));
            break;
        case IR_ELSE:
            active = unless(r->to, entered[named - region], ir_mapped(r, named, 0));
            break;
        case IR_END: active = arrived[named - region]; break;
        case IR_BREAK: arrive(r, v, active, &arrived[named - region]); break;
        case IR_BREAK_IF:
            arrive(r, v, ir_binary(r->to, KERNEL_OP_AND, active, ir_mapped(r, v, 0)),
                   &arrived[named - region]);
            active = unless(r->to, active, ir_mapped(r, v, 0));
            break;
        default: ir_copy(r, v);
        }
    }
}

/* ---- Ifs that jump ---- */

/* The break that ends an arm of nothing but a few cheap instructions, or 0. */
static ir_value light_arm(const ir_rewrite *r, ir_value arm) {
    const ir_function *f = r->from;
    ir_value v = arm + 1;
    for (int cost = 0; may_speculate(r, v) && cost <= MOST_SPECULATED; v++)
        cost += cost_of(f, v);
    return ir_at(f, v)->op == IR_BREAK ? v : 0;
}

static void copy_as_conditional(ir_rewrite *r, ir_value jump, ir_value condition) {
    uint32_t count = 0;
    r->scratch[count++] = condition;
    for (uint32_t i = 0; i < ir_at(r->from, jump)->count; i++)
        if (!r->dropped[ir_receiver(r->from, jump, i)])
            r->scratch[count++] = ir_mapped(r, jump, i);
    ir_emit(r->to, IR_BREAK_IF, IR_VOID, r->map[ir_target(r->from, jump)], count, r->scratch);
}

static bool flatten_jump(ir_rewrite *r, ir_value region) {
    const ir_function *f = r->from;
    ir_value first = light_arm(r, region), second = first ? light_arm(r, first + 1) : 0;
    bool first_stays = second && ir_target(f, first) == region;
    bool second_stays = second && ir_target(f, second) == region;
    if (!second || (first_stays && second_stays) ||
        (ir_at(f, region)->flags & IR_RARE && !first_stays))
        return false;
    for (ir_value v = region + 1; v < second; v++)
        if (may_speculate(r, v))
            ir_copy(r, v);
    ir_value condition = ir_mapped(r, region, 0);
    if (first_stays) {
        copy_as_conditional(r, second, ir_unary(r->to, KERNEL_OP_NOT, condition));
        ir_forward_results(r, first);
    } else {
        copy_as_conditional(r, first, condition);
        (second_stays ? ir_forward_results : ir_copy)(r, second);
    }
    return true;
}

bool ir_flatten(ir_rewrite *r, ir_value region) {
    if (!is_light_nest(r, region))
        return ir_at(r->from, region)->op == IR_IF && flatten_jump(r, region);
    flatten_nest(r, region);
    return true;
}
