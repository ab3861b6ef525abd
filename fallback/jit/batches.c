/* The loops over batches: one along a run of the range, or for a kernel that cooperates, a nest
 * over the group in each phase. */
#include "fallback/jit/widener.h"

#include "translator/ids.h"

static void use_schedule(widener *w, const jit_schedule *schedule, bool hopeful) {
    w->schedule = *schedule;
    w->hopeful = hopeful;
    w->parts = jit_part_count(schedule);
    w->along = jit_lane_axis(schedule);
    w->axes = jit_long_axes(schedule);
    w->lane_axis = w->axes & 1U << w->along;
    const ir_axes **analysis = &w->analyses[hopeful][w->axes];
    if (!*analysis)
        *analysis = ir_analyse_axes(w->from, w->axes,
                                    hopeful && w->along != IR_LOOP_AXIS ? w->hope.bets : NULL);
    w->of = *analysis;
    w->mask = widen_uniform(ir_bool(w->to, true));
}

/* From the ids of the batch's first item. */
static void set_ids(widener *w, const ir_value *first) {
    w->ids[IR_LOOP_AXIS] = widen_uniform(ir_i64(w->to, 0));
    for (int a = 0; a < KERNEL_MAX_AXES; a++) {
        w->ids[a] = widen_uniform(first[a]);
        if (a == w->along || w->schedule.copies[a] == 1)
            continue;
        w->ids[a].axes = 1U << a;
        for (int p = 0; p < w->parts; p++)
            w->ids[a].part[p] =
                ir_binary(w->to, KERNEL_OP_ADD, first[a], ir_i64(w->to, widen_position(w, p, a)));
    }
}

static wide tail_mask(widener *w, ir_value left) {
    ir_value lanes = ir_i64(w->to, w->schedule.lanes);
    return widen_first_items(w, widen_uniform(ir_binary(w->to, KERNEL_OP_MIN, left, lanes)));
}

static void widen_range(widener *w, ir_value first, ir_value end) {
    for (ir_value v = first; v < end && !ir_failed(w->to->context); v++)
        widen_instruction(w, v);
}

/* ---- Runs ---- */

static ir_value limit_of(ir_function *f, int level) {
    return ir_emit(f, IR_LIMIT, ir_scalar(KERNEL_I64), level, 0, NULL);
}

static void widen_batches(widener *w, jit_mode mode, ir_value *first) {
    ir_function *f = w->to;
    int axis = w->schedule.axis, span = jit_span(&w->schedule, axis);
    ir_value limit = limit_of(f, 0), last = ir_binary(f, KERNEL_OP_SUB, limit, ir_i64(f, span));
    ir_value next = ir_variable(f, first[axis]);
    IR_EMIT(f, IR_PROGRESS, IR_VOID, 0, first[axis]); /* before any guard that leaves the loop */
    ir_value batches = ir_open_loop(f, 0, NULL);
    first[axis] = ir_get(f, next);
    IR_EMIT(f, IR_PROGRESS, IR_VOID, 0, first[axis]);
    set_ids(w, first);
    if (mode == JIT_GENERAL && span > 1)
        w->mask = tail_mask(w, ir_binary(f, KERNEL_OP_SUB, limit, first[axis]));
    widen_range(w, 1, w->from->code.count);

    ir_value after = ir_binary(f, KERNEL_OP_ADD, first[axis], ir_i64(f, span));
    ir_value done = ir_open_if(f,
                               mode == JIT_HOPEFUL ? ir_binary(f, KERNEL_OP_GT, after, last)
                                                   : ir_binary(f, KERNEL_OP_GE, after, limit),
                               0);
    IR_EMIT(f, IR_PROGRESS, IR_VOID, 0, after);
    ir_break(f, batches);
    ir_close(f, done);
    ir_set(f, next, mode == JIT_OVERLAPPING ? ir_binary(f, KERNEL_OP_MIN, after, last) : after);
    ir_close(f, batches);
}

/* There is at least one row, and one batch in each. */
static void widen_run(widener *w, jit_mode mode) {
    ir_function *f = w->to;
    int across = vm_nth_axis(w->schedule.axis, 1);
    ir_value first[KERNEL_MAX_AXES] = {0};
    w->streams = w->hopeful && widen_may_stream(w);
    w->windows = w->hopeful ? jit_find_windows(w->from, w->of) : NULL;
    for (int a = 0; a < KERNEL_MAX_AXES; a++)
        first[a] = ir_emit(f, IR_ID, ir_scalar(KERNEL_I64), a, 0, NULL);
    bool several = !ir_equals(f, ir_word(f, KERNEL_I64, VM_WORD_SIZE + across), 1);
    ir_value next = ir_variable(f, first[across]);
    ir_value rows = several ? ir_open_loop(f, 0, NULL) : ir_open_block(f);
    first[across] = ir_get(f, next);
    widen_batches(w, mode, first);
    ir_value after =
        ir_binary(f, KERNEL_OP_ADD, first[across], ir_i64(f, w->schedule.copies[across]));
    IR_EMIT(f, IR_PROGRESS, IR_VOID, 1, after);
    ir_set(f, next, after);
    ir_break_if(f, rows, ir_binary(f, KERNEL_OP_GE, after, limit_of(f, 1)));
    ir_close(f, rows);
}

/* ---- Phases ---- */

/* Lowers the limits of a phase's loops to what such a condition allows: `if id < n`, say. */
static void clip_limits(widener *w, ir_value phase, ir_value condition, ir_value *limits) {
    const ir_function *from = w->from;
    unsigned op = ir_at(from, condition)->op;
    if (op != KERNEL_OP_LT && op != KERNEL_OP_LE && op != KERNEL_OP_EQ)
        return;
    ir_value id = ir_operand(from, condition, 0), bound = ir_operand(from, condition, 1);
    if (ir_at(from, id)->op != IR_ID || bound > phase)
        return;
    ir_value *limit = &limits[ir_at(from, id)->immediate];
    ir_value below = ir_binary(w->to, KERNEL_OP_SUB, *limit, ir_i64(w->to, op != KERNEL_OP_LT));
    *limit = ir_binary(w->to, KERNEL_OP_ADD,
                       ir_binary(w->to, KERNEL_OP_MIN, w->map[bound].value.part[0], below),
                       ir_i64(w->to, op != KERNEL_OP_LT));
}

/* Loops over the batches of a box of items, with the lane axis innermost. */
typedef struct nest {
    int order[KERNEL_MAX_AXES];
    ir_value start[KERNEL_MAX_AXES], length[KERNEL_MAX_AXES]; /* of the box */
    ir_value loop[KERNEL_MAX_AXES], counter[KERNEL_MAX_AXES]; /* 0 where one batch is enough */
    ir_value first[KERNEL_MAX_AXES]; /* the ids of the batch's first item */
    int span[KERNEL_MAX_AXES];
} nest;

static void open_nest(widener *w, nest *n) {
    ir_function *f = w->to;
    int axis = w->schedule.axis;
    n->order[0] = axis == 2 ? 1 : 2, n->order[1] = axis == 0 ? 1 : 0, n->order[2] = axis;
    for (int i = 0; i < KERNEL_MAX_AXES; i++) {
        int a = n->order[i];
        n->span[a] = jit_span(&w->schedule, a);
        n->first[a] = n->start[a];
        if (ir_equals(f, ir_binary(f, KERNEL_OP_LE, n->length[a], ir_i64(f, n->span[a])), true))
            continue;
        n->counter[a] = ir_variable(f, n->start[a]);
        n->loop[a] = ir_open_loop(f, 0, NULL);
        n->first[a] = ir_get(f, n->counter[a]);
    }
    set_ids(w, n->first);
}

/* The tests come last, since a batch past a clipped limit does nothing. */
static void close_nest(widener *w, const nest *n) {
    ir_function *f = w->to;
    for (int i = KERNEL_MAX_AXES; i-- > 0;) {
        int a = n->order[i];
        if (!n->loop[a])
            continue;
        ir_value next = ir_binary(f, KERNEL_OP_ADD, n->first[a], ir_i64(f, n->span[a]));
        ir_set(f, n->counter[a], next);
        ir_break_if(f, n->loop[a],
                    ir_binary(f, KERNEL_OP_GE, next,
                              ir_binary(f, KERNEL_OP_ADD, n->start[a], n->length[a])));
        ir_close(f, n->loop[a]);
    }
}

static ir_value group_size(widener *w, int axis) {
    return ir_range_value(w->to, KERNEL_OP_GROUP_SIZE, axis);
}

static bool lanes_divide_group(widener *w, const jit_schedule *schedule) {
    ir_value lanes = ir_i64(w->to, schedule->lanes);
    return schedule->lanes == 1 ||
           ir_equals(w->to, ir_binary(w->to, KERNEL_OP_REM, group_size(w, schedule->axis), lanes),
                     0);
}

static void run_generally(widener *w, ir_value phase, const jit_schedule *schedule, nest box) {
    use_schedule(w, schedule, false);
    open_nest(w, &box);
    if (!lanes_divide_group(w, schedule))
        w->mask = tail_mask(w, ir_binary(w->to, KERNEL_OP_SUB, group_size(w, schedule->axis),
                                         box.first[schedule->axis]));
    /* A host function's failure is blamed on the item that the run's progress names. */
    if (w->to->context->kernel->features & VM_USES_HOST)
        IR_EMIT(w->to, IR_PROGRESS, IR_VOID, 0, ir_item_at(w->to, box.first));
    widen_range(w, phase, ir_end(w->from, phase) + 1);
    close_nest(w, &box);
}

/* The general code runs each batch that the hopeful code gives up, as far as the box goes. */
static void run_hopefully(widener *w, ir_value phase, const jit_phase_plan *plan, nest box) {
    ir_function *f = w->to;
    use_schedule(w, &plan->hopeful, true);
    w->streams = widen_may_stream(w);
    open_nest(w, &box);
    ir_value done = ir_open_block(f);
    w->retreat = ir_open_block(f);
    widen_range(w, phase, ir_end(w->from, phase) + 1);
    ir_break(f, done);
    ir_close(f, w->retreat);
    w->retreat = 0;
    w->streams = false;
    nest batch = {0};
    for (int a = 0; a < KERNEL_MAX_AXES; a++) {
        ir_value left = ir_binary(f, KERNEL_OP_SUB, box.length[a], box.first[a]),
                 span = ir_i64(f, box.span[a]);
        batch.start[a] = box.first[a];
        batch.length[a] =
            box.length[a] == group_size(w, a) ? span : ir_binary(f, KERNEL_OP_MIN, left, span);
    }
    if (ir_is_open(f))
        run_generally(w, phase, &plan->general, batch);
    ir_close(f, done);
    close_nest(w, &box);
}

/* Whether all items would do just the same: check something, and nothing more. */
static bool one_item_is_enough(const ir_function *f, ir_value phase) {
    for (ir_value v = phase; v < ir_end(f, phase); v++)
        if (ir_at(f, v)->op == IR_ID || ir_class_of(ir_at(f, v)->op) == IR_CLASS_EFFECT)
            return false;
    return true;
}

static void widen_phase(widener *w, ir_value phase, const jit_phase_plan *plan) {
    ir_function *f = w->to;
    nest box = {0};
    bool once = one_item_is_enough(w->from, phase);
    for (int a = 0; a < KERNEL_MAX_AXES; a++)
        box.start[a] = ir_i64(f, 0), box.length[a] = once ? ir_i64(f, 1) : group_size(w, a);
    clip_limits(w, phase, jit_sole_condition(w->from, phase), box.length);
    ir_value too_short =
        ir_binary(f, KERNEL_OP_LT, box.length[plan->hopeful.axis], ir_i64(f, plan->hopeful.lanes));
    if (lanes_divide_group(w, &plan->hopeful) && !ir_equals(f, too_short, true) &&
        !jit_must_be_scalar(f->context->kernel))
        run_hopefully(w, phase, plan, box);
    else
        run_generally(w, phase, &plan->general, box);
}

static void widen_group(widener *w, const jit_phase_plan *plans) {
    ir_value zero = ir_i64(w->to, 0), origin[KERNEL_MAX_AXES] = {zero, zero, zero};
    for (ir_value v = 1; v < w->from->code.count && !ir_failed(w->to->context); v++) {
        if (ir_at(w->from, v)->op == IR_PHASE) {
            widen_phase(w, v, plans++);
            use_schedule(w, &jit_scalar_schedule, false);
            v = ir_end(w->from, v);
        } else {
            set_ids(w, origin);
            widen_instruction(w, v);
        }
    }
}

/* False if the context has failed. */
static bool begin(widener *w, const ir_function *from, ir_function *to,
                  const jit_schedule *schedule, bool hopeful) {
    *w = (widener){.from = from,
                   .to = to,
                   .map = ARENA_NEW(&from->context->memory, widened, from->code.count),
                   .intervals = ir_find_intervals(from),
                   .records = jit_find_records(from),
                   .hope = jit_find_hope(from)};
    if (!ir_begin(to, from->context))
        return false;
    use_schedule(w, schedule, hopeful);
    w->fuel = ir_variable(to, ir_i64(to, WIDEN_FUEL));
    return !ir_failed(from->context);
}

static ir_function finished(ir_function f) {
    ir_run(&f, ir_promote_variables);
    ir_optimise(&f);
    ir_run(&f, ir_expand_arithmetic);
    ir_run(&f, ir_defer_loads);
    return f;
}

ir_function jit_widen(const ir_function *scalar, const jit_schedule *schedule, jit_mode mode) {
    ir_function result;
    widener w;
    if (begin(&w, scalar, &result, schedule, mode != JIT_GENERAL))
        widen_run(&w, mode);
    return finished(result);
}

ir_function jit_widen_phases(const ir_function *scalar, const jit_phase_plan *plans) {
    ir_function result;
    widener w;
    if (begin(&w, scalar, &result, &jit_scalar_schedule, false))
        widen_group(&w, plans);
    return finished(result);
}
