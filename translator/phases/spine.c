/* The axis analysis, under the rules of a whole group, first to find the spine and then given it.
 */
#include "translator/phases/spine.h"

bool ir_is_parted(const ir_group_axes *group, ir_value v) {
    const ir_function *f = group->f;
    for (ir_value inner = v, r = ir_parent(f, v); r; inner = r, r = ir_parent(f, r)) {
        if (group->of[r].varies && v >= group->parts_at[r])
            return true;
        if (ir_at(f, inner)->arm == r && ir_at(f, r)->op == IR_IF &&
            ir_at(f, ir_operand(f, r, 0))->op == IR_WHOLE)
            return false;
    }
    return false;
}

/* Whether the group could do it in place of its items: all of them have, and with one outcome. */
static bool is_repeatable(const void *user, ir_value v) {
    const ir_group_axes *group = user;
    unsigned op = ir_at(group->f, v)->op;
    if (ir_class_of(op) == IR_CLASS_PURE)
        return true;
    return (op == IR_CHECK || ir_reads_constant_memory(group->f, op, ir_operand(group->f, v, 0))) &&
           !ir_is_parted(group, v);
}

/* Items leave a block early from its first break on, or from the start of a loop around that. */
static void note_break(const ir_function *f, ir_value v, ir_value *parts_at) {
    ir_value target = ir_target(f, v), from = v;
    for (ir_value r = ir_parent(f, v); r != target; r = ir_parent(f, r))
        from = ir_at(f, r)->op == IR_LOOP ? r : from;
    parts_at[target] = from < parts_at[target] ? from : parts_at[target];
}

/* The regions that are not in the spine will be inside phases, where each item goes its own way. */
static bool settle_group(ir_group_axes *group) {
    const ir_function *f = group->f;
    ir_axes *of = ARENA_NEW(&f->context->memory, ir_axes, f->code.count);
    for (ir_value v = 1; of && v < f->code.count; v++)
        if (ir_opens_region(ir_at(f, v)->op) && !group->spine[v])
            of[v].varies = IR_RANGE_AXES;
    group->of = of;
    ir_axes_rules rules = {.axes = IR_RANGE_AXES, .may_be_regular = is_repeatable, .user = group};
    return ir_settle_axes(f, &rules, of);
}

/* Whether a region that does not sync has results, and only works out what is the same for all. */
static bool is_common_work(const ir_group_axes *group, ir_value region) {
    const ir_function *f = group->f;
    ir_value end = ir_end(f, region);
    for (ir_value v = region; v < end; v++) {
        ir_class class = ir_class_of(ir_at(f, v)->op);
        if (class == IR_CLASS_EFFECT || group->of[v].varies ||
            (class == IR_CLASS_JUMP && ir_target(f, v) < region))
            return false;
        for (uint32_t i = 0; i < ir_at(f, v)->count; i++)
            if (group->of[ir_operand(f, v, i)].varies)
                return false;
    }
    return ir_receiver_count(f, end) > 0;
}

/* Whether a block or an `if` has a break past it, and items take all its branches together. */
static bool is_common_exit(const ir_group_axes *group, ir_value region) {
    const ir_function *f = group->f;
    if (ir_at(f, region)->op == IR_LOOP || group->of[region].varies || group->of[region].escapes)
        return false;
    for (ir_value v = region; v < ir_end(f, region); v++)
        if (ir_class_of(ir_at(f, v)->op) == IR_CLASS_JUMP && ir_target(f, v) < region)
            return true;
    return false;
}

/* From a trial in which every region is in the spine. */
static void find_spine(const ir_group_axes *trial, bool *spine) {
    const ir_function *f = trial->f;
    for (ir_value v = 1; v < f->code.count; v++) {
        if (!ir_opens_region(ir_at(f, v)->op) || ir_at(f, v)->flags & IR_SYNCS ||
            is_common_exit(trial, v))
            continue;
        bool common = is_common_work(trial, v);
        for (ir_value end = ir_end(f, v); v < end; v++)
            spine[v] = common;
    }
}

ir_group_axes ir_analyse_group(const ir_function *f) {
    ir_value *parts_at = ARENA_NEW(&f->context->memory, ir_value, f->code.count);
    bool *spine = ARENA_NEW(&f->context->memory, bool, f->code.count);
    ir_group_axes group = {.f = f, .parts_at = parts_at, .spine = spine};
    if (!parts_at || !spine)
        return group;
    spine[0] = true;
    for (ir_value v = 1; v < f->code.count; v++) {
        const ir_instruction *at = ir_at(f, v);
        if (at->op == IR_BREAK || at->op == IR_BREAK_IF)
            note_break(f, v, parts_at);
        parts_at[v] = at->op == IR_BLOCK ? ir_end(f, v) : v;
        spine[v] = true;
    }
    if (settle_group(&group)) {
        find_spine(&group, spine);
        settle_group(&group);
    }
    return group;
}
