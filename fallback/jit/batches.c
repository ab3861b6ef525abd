/* The loops over batches: one along a run of the range, or for a kernel that cooperates, a nest
 * over the group in each phase. */
#include "fallback/jit/widener.h"

#include "translator/ids.h"

static void use_schedule(widener *w, const jit_schedule *schedule) {
    w->schedule = *schedule;
    w->parts = jit_part_count(schedule);
    w->axes = 0;
    for (int a = 0; a < KERNEL_MAX_AXES; a++)
        w->axes |= (jit_span(schedule, a) > 1) << a;
    w->lane_axis = w->axes & 1U << schedule->axis;
    if (!w->analyses[w->axes])
        w->analyses[w->axes] = ir_analyse_axes(w->from, w->axes);
    w->of = w->analyses[w->axes];
    w->mask = widen_uniform(ir_bool(w->to, true));
}

/* From the ids of the batch's first item. */
static void set_ids(widener *w, const ir_value *first) {
    for (int a = 0; a < KERNEL_MAX_AXES; a++) {
        w->ids[a] = widen_uniform(first[a]);
        if (a == w->schedule.axis || w->schedule.copies[a] == 1)
            continue;
        w->ids[a].axes = 1U << a;
        for (int p = 0; p < w->parts; p++)
            w->ids[a].part[p] =
                ir_binary(w->to, KERNEL_OP_ADD, first[a], ir_i64(w->to, widen_position(w, p, a)));
    }
}

/* The first `left` lanes, compared in a type as narrow as a mask's own. */
static wide tail_mask(widener *w, ir_value left) {
    int lanes = w->schedule.lanes, bytes = jit_vector_bytes(vm_cpu_isa()) / lanes;
    kernel_type type = bytes >= 4 ? KERNEL_I32 : bytes == 2 ? KERNEL_I16 : KERNEL_I8;
    ir_value count =
        ir_convert(w->to, ir_binary(w->to, KERNEL_OP_MIN, left, ir_i64(w->to, lanes)), type);
    wide ramp = widen_ramp(w, widen_uniform(ir_const(w->to, ir_scalar(type), 0)), 1);
    return widen_logic(w, KERNEL_OP_LT, ramp, widen_uniform(count));
}

static void widen_range(widener *w, ir_value first, ir_value end) {
    for (ir_value v = first; v < end && !ir_failed(w->to->context); v++)
        widen_instruction(w, v);
}

/* ---- Runs ---- */

/* Private arrays start afresh with each batch, so what it does to them is no change. */
static bool changes_the_world(const ir_function *f, ir_value v) {
    const ir_instruction *at = ir_at(f, v);
    return ir_class_of(at->op) == IR_CLASS_EFFECT &&
           !(at->op == IR_STORE && at->immediate == KERNEL_PRIVATE);
}

/* A batch may be run again as long as it has changed nothing that it could read. */
static ir_value find_last_hopeful(const ir_function *f) {
    const vm_function *kernel = f->context->kernel;
    bool repeatable = f->context->assumptions.disjoint && !jit_must_be_scalar(kernel) &&
                      !(kernel->features & VM_USES_ATOMICS);
    for (uint32_t i = 0; i < kernel->parameter_count; i++) {
        const vm_variable *array = &kernel->variables.at[i];
        repeatable &= !array->read || !array->written || array->type.space == KERNEL_PRIVATE;
    }
    ir_value last = 1;
    while (last < f->code.count && (repeatable || !changes_the_world(f, last)))
        last++;
    for (ir_value r = last < f->code.count ? ir_parent(f, last) : 0; r; r = ir_parent(f, r))
        last = ir_at(f, r)->op == IR_LOOP ? r : last;
    return last;
}

static void widen_run(widener *w, jit_mode mode) {
    ir_function *f = w->to;
    int axis = w->schedule.axis, span = jit_span(&w->schedule, axis);
    w->hopeful_until = mode == JIT_HOPEFUL ? find_last_hopeful(w->from) : 0;
    ir_value first[KERNEL_MAX_AXES];
    for (int a = 0; a < KERNEL_MAX_AXES; a++)
        first[a] = ir_emit(f, IR_ID, ir_scalar(KERNEL_I64), a, 0, NULL);
    ir_value next = ir_variable(f, first[axis]);

    ir_value batches = ir_open_loop(f, 0, NULL);
    first[axis] = ir_get(f, next);
    ir_value limit = ir_emit(f, IR_LIMIT, ir_scalar(KERNEL_I64), 0, 0, NULL);
    ir_value last = ir_binary(f, KERNEL_OP_SUB, limit, ir_i64(f, mode == JIT_HOPEFUL ? span : 1));
    IR_EMIT(f, IR_PROGRESS, IR_VOID, 0, first[axis]);
    ir_break_if(f, batches, ir_binary(f, KERNEL_OP_GT, first[axis], last));
    set_ids(w, first);
    if (mode == JIT_GENERAL && span > 1)
        w->mask = tail_mask(w, ir_binary(f, KERNEL_OP_SUB, limit, first[axis]));
    widen_range(w, 1, w->from->code.count);
    ir_set(f, next, ir_binary(f, KERNEL_OP_ADD, first[axis], ir_i64(f, span)));
    ir_close(f, batches);
}

/* ---- Phases ---- */

/* The condition of an `if` that holds all that a phase does, or 0. */
static ir_value sole_condition(const ir_function *f, ir_value phase) {
    ir_value v = phase + 1;
    while (ir_class_of(ir_at(f, v)->op) == IR_CLASS_PURE)
        v++;
    if (ir_at(f, v)->op != IR_IF)
        return 0;
    ir_value end = ir_end(f, v);
    bool alone = ir_at(f, end - 2)->op == IR_ELSE && ir_at(f, end - 1)->op == IR_BREAK &&
                 end + 2 == ir_end(f, phase);
    return alone ? ir_operand(f, v, 0) : 0;
}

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

typedef struct counted_loop {
    ir_value loop, counter;
} counted_loop;

/* Opens a loop over the batches along one axis, unless there is just one, and gives the first id.
 */
static ir_value open_batches(widener *w, int axis, ir_value limit, counted_loop *opened) {
    ir_function *f = w->to;
    int64_t known = ir_is_const(f, limit) ? (int64_t)ir_at(f, limit)->immediate : INT64_MAX;
    if (known <= jit_span(&w->schedule, axis))
        return ir_i64(f, 0);
    opened->counter = ir_variable(f, ir_i64(f, 0));
    opened->loop = ir_open_loop(f, 0, NULL);
    return ir_get(f, opened->counter);
}

/* The test comes last, since a batch past a clipped limit does nothing. */
static void close_batches(widener *w, int axis, ir_value first, ir_value limit,
                          counted_loop opened) {
    ir_function *f = w->to;
    if (!opened.loop)
        return;
    ir_value next = ir_binary(f, KERNEL_OP_ADD, first, ir_i64(f, jit_span(&w->schedule, axis)));
    ir_set(f, opened.counter, next);
    ir_break_if(f, opened.loop, ir_binary(f, KERNEL_OP_GE, next, limit));
    ir_close(f, opened.loop);
}

/* A host function's failure is blamed on the item that the run's progress names. */
static void record_item(widener *w, const ir_value *ids, const ir_value *sizes) {
    ir_value item = ids[KERNEL_MAX_AXES - 1];
    for (int a = KERNEL_MAX_AXES - 1; a-- > 0;)
        item = ir_binary(w->to, KERNEL_OP_ADD, ir_binary(w->to, KERNEL_OP_MUL, item, sizes[a]),
                         ids[a]);
    IR_EMIT(w->to, IR_PROGRESS, IR_VOID, 0, item);
}

/* The schedule's copies divide the group. Only its lanes may overshoot, and then there is one copy.
 */
static void widen_phase(widener *w, ir_value phase) {
    ir_function *f = w->to;
    int axis = w->schedule.axis, order[] = {axis == 2 ? 1 : 2, axis == 0 ? 1 : 0, axis};
    ir_value sizes[KERNEL_MAX_AXES], limits[KERNEL_MAX_AXES], first[KERNEL_MAX_AXES];
    counted_loop loops[KERNEL_MAX_AXES] = {{0}};
    for (int a = 0; a < KERNEL_MAX_AXES; a++)
        sizes[a] = limits[a] = ir_range_value(f, KERNEL_OP_GROUP_SIZE, a);
    clip_limits(w, phase, sole_condition(w->from, phase), limits);
    for (int i = 0; i < KERNEL_MAX_AXES; i++)
        first[order[i]] = open_batches(w, order[i], limits[order[i]], &loops[i]);
    set_ids(w, first);
    if (w->lane_axis &&
        !ir_equals(f, ir_binary(f, KERNEL_OP_REM, sizes[axis], ir_i64(f, w->schedule.lanes)), 0))
        w->mask = tail_mask(w, ir_binary(f, KERNEL_OP_SUB, sizes[axis], first[axis]));
    if (f->context->kernel->features & VM_USES_HOST)
        record_item(w, first, sizes);
    widen_range(w, phase, ir_end(w->from, phase) + 1);
    for (int i = KERNEL_MAX_AXES; i-- > 0;)
        close_batches(w, order[i], first[order[i]], limits[order[i]], loops[i]);
}

static void widen_group(widener *w, const jit_schedule *schedules) {
    ir_value origin[KERNEL_MAX_AXES];
    for (int a = 0; a < KERNEL_MAX_AXES; a++)
        origin[a] = ir_i64(w->to, 0);
    set_ids(w, origin);
    for (ir_value v = 1; v < w->from->code.count && !ir_failed(w->to->context); v++) {
        if (ir_at(w->from, v)->op != IR_PHASE) {
            widen_instruction(w, v);
            continue;
        }
        use_schedule(w, schedules++);
        if (w->of)
            widen_phase(w, v);
        use_schedule(w, &jit_scalar_schedule);
        set_ids(w, origin);
        v = ir_end(w->from, v);
    }
}

ir_function jit_widen(const ir_function *scalar, const jit_schedule *schedules, jit_mode mode) {
    ir_function result;
    widener w = {.from = scalar,
                 .to = &result,
                 .map = ARENA_NEW(&scalar->context->memory, widened, scalar->code.count)};
    if (ir_begin(&result, scalar->context)) {
        use_schedule(&w, mode == JIT_PHASES ? &jit_scalar_schedule : schedules);
        w.fuel = ir_variable(&result, ir_i64(&result, WIDEN_FUEL));
        if (mode == JIT_PHASES)
            widen_group(&w, schedules);
        else
            widen_run(&w, mode);
    }
    ir_run(&result, ir_promote_variables);
    ir_optimise(&result);
    return result;
}
