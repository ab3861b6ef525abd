/* Walks the spine: its control flow becomes the group's, and the rest goes into phases. */
#include "translator/phases/cutter.h"

static bool is_divergent(const cutter *c, ir_value region) {
    return c->group.of[region].varies;
}

/* ---- Arguments and results ---- */

/* The cell that a LOOP or a jump must copy an operand to, or 0. */
static cut_cell receiving_cell(const cutter *c, ir_value v, uint32_t index) {
    cut_cell cell = c->notes[ir_receiver(c->rewrite.from, v, index)].cell;
    return cell == c->notes[ir_operand(c->rewrite.from, v, index)].cell ? 0 : cell;
}

/* All are read before any is written, since one may be another's receiver. */
static void pass_to_cells(cutter *c, ir_value v) {
    uint32_t count = ir_at(c->rewrite.from, v)->count;
    for (uint32_t i = 0; i < count; i++)
        if (receiving_cell(c, v, i))
            cut_use(c, ir_operand(c->rewrite.from, v, i));
    for (uint32_t i = 0; i < count; i++)
        if (receiving_cell(c, v, i))
            cut_put(c, receiving_cell(c, v, i), ir_mapped(&c->rewrite, v, i));
}

static void pass_to_variables(cutter *c, ir_value v) {
    const ir_function *f = c->rewrite.from;
    cut_close(c);
    for (uint32_t i = ir_first_passed(f, v); i < ir_at(f, v)->count; i++) {
        const cut_note *receiver = &c->notes[ir_receiver(f, v, i)];
        if (receiver->home == CUT_SHARED)
            ir_set(c->rewrite.to, receiver->variable, cut_use_shared(c, ir_operand(f, v, i)));
    }
}

static void declare_receivers(cutter *c, ir_value marker) {
    ir_function *f = c->rewrite.to;
    ir_value last = marker + ir_receiver_count(c->rewrite.from, marker);
    for (ir_value v = marker + 1; v <= last; v++)
        if (c->notes[v].home == CUT_SHARED)
            c->notes[v].variable = ir_variable(f, ir_const(f, ir_type_of(c->rewrite.from, v), 0));
}

/* ---- Regions ---- */

static void start_running(cutter *c, ir_value v) {
    ir_function *f = c->rewrite.to;
    cut_note *note = &c->notes[v];
    cut_open(c);
    if (ir_at(c->rewrite.from, v)->op == IR_IF) {
        ir_value condition = cut_use(c, ir_operand(c->rewrite.from, v, 0));
        note->cell = cut_store(c, condition);
        note->waiting = cut_store(c, ir_unary(f, KERNEL_OP_NOT, condition));
    } else {
        note->cell = cut_store(c, ir_bool(f, true));
    }
    cut_clear_inactive(c, note->cell, note->waiting);
}

static void leave_if_idle(cutter *c, ir_value region) {
    ir_function *f = c->rewrite.to;
    cut_cell active = cut_active(c);
    if (active)
        ir_break_if(
            f, region,
            ir_unary(f, KERNEL_OP_NOT,
                     IR_EMIT(f, IR_GROUP_ANY, ir_scalar(KERNEL_BOOL), 0, cut_name(c, active))));
}

/* A loop must not run with no item in it, since its own exits might then never come. */
static void open_loop(cutter *c, ir_value v) {
    ir_function *f = c->rewrite.to;
    bool shrinks = is_divergent(c, v) || c->group.of[v].escapes;
    declare_receivers(c, v);
    pass_to_variables(c, v);
    c->notes[v].variable = ir_open_block(f);
    if (!shrinks)
        leave_if_idle(c, c->notes[v].variable);
    c->rewrite.map[v] = ir_open_loop(f, 0, NULL);
    c->at = v + 1;
    if (shrinks)
        leave_if_idle(c, c->rewrite.map[v]);
}

static void open_region(cutter *c, ir_value v) {
    const ir_function *from = c->rewrite.from;
    unsigned op = ir_at(from, v)->op;
    if (op == IR_LOOP)
        pass_to_cells(c, v);
    if (is_divergent(c, v))
        start_running(c, v);
    cut_close(c);
    c->notes[v].census = c->census;
    if (is_divergent(c, v) || c->group.of[v].escapes)
        c->census = (cut_census){0};
    declare_receivers(c, ir_end(from, v));
    if (op == IR_LOOP)
        open_loop(c, v);
    else if (op == IR_IF && !is_divergent(c, v))
        c->rewrite.map[v] = ir_open_if(c->rewrite.to, cut_use_shared(c, ir_operand(from, v, 0)), 0);
    else
        c->rewrite.map[v] = ir_open_block(c->rewrite.to);
}

static void end_arm(cutter *c, ir_value marker) {
    const ir_function *from = c->rewrite.from;
    ir_function *f = c->rewrite.to;
    ir_value region = (ir_value)ir_at(from, marker)->immediate;
    cut_note *note = &c->notes[region];
    cut_close(c);
    bool second_arm = ir_at(from, marker)->op == IR_ELSE;
    bool changed = c->group.of[region].escapes || (second_arm && is_divergent(c, region));
    c->census = changed ? (cut_census){0} : note->census;
    if (second_arm) {
        note->cell = note->waiting;
        if (!is_divergent(c, region))
            ir_else(f, c->rewrite.map[region]);
        return;
    }
    if (ir_at(from, marker - 1)->op != IR_REPEAT)
        ir_break(f, c->rewrite.map[region]);
    ir_close(f, c->rewrite.map[region]);
    ir_close(f, note->variable);
}

/* ---- Jumps ---- */

/* A break to a divergent region is the item's own business: it stops running there, and in every
 * region on the way. */
static void drop_out(cutter *c, ir_value v) {
    const ir_function *from = c->rewrite.from;
    ir_function *f = c->rewrite.to;
    ir_value target = ir_target(from, v), condition = ir_condition(from, v);
    if (!condition && ir_parent(from, v) == target) { /* the arm ends here anyway */
        pass_to_cells(c, v);
        return;
    }
    for (uint32_t i = 0; i < ir_at(from, v)->count; i++)
        cut_use(c, ir_operand(from, v, i));
    cut_open(c);
    ir_value taken = ir_open_if(f, condition ? c->rewrite.map[condition] : ir_bool(f, true), 0);
    pass_to_cells(c, v);
    for (ir_value r = ir_parent(from, v); r >= target; r = ir_parent(from, r))
        if (c->group.spine[r] && is_divergent(c, r))
            cut_put(c, c->notes[r].cell, ir_bool(f, false));
    ir_break(f, c->body);
    ir_close(f, taken);
    c->census = (cut_census){0};
}

static void jump_together(cutter *c, ir_value v) {
    const ir_function *from = c->rewrite.from;
    ir_function *f = c->rewrite.to;
    ir_value taken = 0;
    if (ir_condition(from, v)) {
        cut_close(c);
        taken = ir_open_if(f, cut_use_shared(c, ir_condition(from, v)), 0);
    }
    pass_to_cells(c, v);
    pass_to_variables(c, v);
    if (ir_at(from, v)->op != IR_REPEAT)
        ir_break(f, c->rewrite.map[ir_target(from, v)]);
    ir_close(f, taken);
    c->epoch++;
}

/* ---- The rest ---- */

/* Copies an instruction into the open phase, or a whole region with its results. Gives the last. */
static ir_value copy_into_phase(cutter *c, ir_value first) {
    const ir_function *from = c->rewrite.from;
    ir_value end = ir_opens_region(ir_at(from, first)->op) ? ir_end(from, first) : first;
    ir_value last = end + (end == first ? 0 : ir_receiver_count(from, end));
    cut_open(c);
    for (ir_value v = first; v <= end; v++)
        for (uint32_t i = 0; i < ir_at(from, v)->count; i++)
            if (ir_operand(from, v, i) < first)
                cut_use(c, ir_operand(from, v, i));
    for (ir_value v = first; v <= last; v++) {
        c->notes[v].epoch = c->epoch;
        if (ir_class_of(ir_at(from, v)->op) == IR_CLASS_JUMP && ir_target(from, v) < first)
            drop_out(c, v);
        else
            ir_copy(&c->rewrite, v);
    }
    for (ir_value v = end + (end != first); v <= last; v++)
        cut_define(c, v, c->rewrite.map[v]);
    return last;
}

/* Gives the last instruction that it has dealt with. */
static ir_value cut(cutter *c, ir_value v) {
    const ir_function *from = c->rewrite.from;
    const ir_instruction *old = ir_at(from, v);
    bool is_jump = ir_class_of(old->op) == IR_CLASS_JUMP;
    c->at = v;
    if (old->op == IR_WHOLE)
        c->rewrite.map[v] = cut_is_whole(c);
    else if (c->notes[v].home == CUT_SHARED)
        c->rewrite.map[v] = ir_get(c->rewrite.to, c->notes[v].variable);
    else if (old->op == IR_ARGUMENT || old->op == IR_RESULT)
        return v; /* it is in its cell */
    else if (old->op == IR_ELSE || old->op == IR_END)
        end_arm(c, v);
    else if (ir_opens_region(old->op) && c->group.spine[v])
        open_region(c, v);
    else if (is_jump && old->op != IR_REPEAT && is_divergent(c, ir_target(from, v)))
        drop_out(c, v);
    else if (is_jump)
        jump_together(c, v);
    else if (old->op == IR_SYNC && c->notes[v].home != CUT_DERIVED)
        cut_sync(c, v);
    else if (c->notes[v].home != CUT_DERIVED || old->op == IR_CHECK) /* the rest wait for a use */
        return copy_into_phase(c, v);
    return v;
}

void ir_cut_phases(const ir_function *from, ir_function *to) {
    cutter c = {.group = ir_analyse_group(from),
                .notes = ARENA_NEW(&to->context->memory, cut_note, from->code.count),
                .pending = ir_new_values(to, from->code.count),
                .epoch = 1};
    if (!ir_rewrite_begin(&c.rewrite, from, to))
        return;
    cut_survey(&c);
    for (ir_value v = 1; v < from->code.count && !ir_failed(to->context); v++)
        v = cut(&c, v);
    cut_close(&c);
}
