/* The widening pass: its loop over batches, and the values that are computed part by part. */
#include "fallback/jit/widener.h"

#include <assert.h>

int widen_position(const widener *w, int part, int axis) {
    for (int a = 0; a < axis; a++)
        part /= w->schedule.copies[a];
    return part % w->schedule.copies[axis];
}

int widen_owner(const widener *w, int part, unsigned axes) {
    int owner = 0;
    for (int a = KERNEL_MAX_AXES - 1; a >= 0; a--)
        owner = owner * w->schedule.copies[a] + (axes >> a & 1 ? widen_position(w, part, a) : 0);
    return owner;
}

wide widen_share(const widener *w, wide value) {
    for (int p = 0; p < w->parts; p++)
        value.part[p] = value.part[widen_owner(w, p, value.axes)];
    return value;
}

wide widen_uniform(ir_value value) {
    wide result = {0};
    for (int p = 0; p < JIT_MAX_PARTS; p++)
        result.part[p] = value;
    return result;
}

wide widen_apply(widener *w, kernel_op op, kernel_type to, const wide *operands) {
    int count = vm_arity(op);
    assert(count <= 3);
    wide result = {0};
    for (int i = 0; i < count; i++)
        result.axes |= operands[i].axes;
    EACH_PART(p, w, result.axes) {
        ir_value parts[3] = {0};
        for (int i = 0; i < count; i++)
            parts[i] = operands[i].part[p];
        result.part[p] = ir_apply(w->to, op, to, parts);
    }
    return widen_share(w, result);
}

wide widen_logic(widener *w, kernel_op op, wide a, wide b) {
    return widen_apply(w, op, KERNEL_BOOL, (wide[3]){a, b});
}

wide widen_not(widener *w, wide a) {
    return widen_logic(w, KERNEL_OP_NOT, a, (wide){0});
}

wide widen_declare(widener *w, kernel_type element, unsigned axes) {
    wide variables = {.axes = axes};
    ir_type type = {element, widen_lanes(w, axes)};
    EACH_PART(p, w, axes)
        variables.part[p] = ir_variable(w->to, ir_const(w->to, type, 0));
    return variables;
}

wide widen_read(widener *w, wide variables) {
    EACH_PART(p, w, variables.axes)
        variables.part[p] = ir_get(w->to, variables.part[p]);
    return widen_share(w, variables);
}

void widen_write(widener *w, wide variables, wide value) {
    EACH_PART(p, w, variables.axes)
        ir_set(w->to, variables.part[p], value.part[p]);
}

static wide reduce(widener *w, wide mask, unsigned kept_axes, kernel_op op, ir_op across_lanes) {
    wide result = {.axes = mask.axes & kept_axes};
    EACH_PART(p, w, mask.axes) {
        ir_value *sum = &result.part[widen_owner(w, p, result.axes)];
        *sum = *sum ? ir_binary(w->to, op, *sum, mask.part[p]) : mask.part[p];
    }
    if (!(kept_axes & w->lane_axis))
        EACH_PART(p, w, result.axes)
            result.part[p] =
                IR_EMIT(w->to, across_lanes, ir_scalar(KERNEL_BOOL), 0, result.part[p]);
    return widen_share(w, result);
}

wide widen_any(widener *w, wide mask, unsigned kept_axes) {
    return reduce(w, mask, kept_axes, KERNEL_OP_OR, IR_ANY);
}

ir_value widen_all(widener *w, wide mask) {
    return reduce(w, mask, 0, KERNEL_OP_AND, IR_ALL).part[0];
}

/* Copies an instruction whose operands are all still. */
static void keep_scalar(widener *w, ir_value v) {
    const ir_instruction *old = ir_at(w->from, v);
    ir_value operands[VM_MAX_PARAMETERS];
    for (uint32_t i = 0; i < old->count; i++)
        operands[i] = w->map[ir_operand(w->from, v, i)].value.part[0];
    w->map[v].value =
        widen_uniform(ir_emit(w->to, old->op, old->type, old->immediate, old->count, operands));
}

static void widen_operation(widener *w, ir_value v) {
    const ir_instruction *old = ir_at(w->from, v);
    wide operands[3] = {{0}};
    for (uint32_t i = 0; i < old->count; i++)
        operands[i] = widen_value(w, ir_operand(w->from, v, i));
    w->map[v].value = widen_apply(w, old->op, old->type.element, operands);
}

static void widen_instruction(widener *w, ir_value v) {
    const ir_instruction *old = ir_at(w->from, v);
    ir_class class = ir_class_of(old->op);
    if (class == IR_CLASS_STRUCTURE || class == IR_CLASS_JUMP)
        widen_control(w, v);
    else if (!ir_is_open(w->to))
        return;
    else if (class == IR_CLASS_CHECK)
        widen_check(w, v);
    else if (old->op == IR_LOAD)
        widen_load(w, v);
    else if (old->op == IR_STORE)
        widen_store(w, v);
    else if (old->op == IR_ID)
        w->map[v].value = w->ids[old->immediate];
    else if (old->op >= IR_NONE)
        keep_scalar(w, v);
    else if (widen_is_linear(w, v))
        widen_linear(w, v);
    else
        widen_operation(w, v);
}

/* A batch may be run again as long as it has changed nothing that it could read. */
static ir_value find_last_hopeful(const ir_function *f) {
    const vm_function *kernel = f->context->kernel;
    bool repeatable = f->context->assumptions.disjoint && !jit_must_be_scalar(kernel);
    for (uint32_t i = 0; i < kernel->parameter_count; i++)
        repeatable &= !kernel->variables.at[i].read || !kernel->variables.at[i].written;
    ir_value last = 1;
    while (last < f->code.count &&
           (repeatable || ir_class_of(ir_at(f, last)->op) != IR_CLASS_EFFECT))
        last++;
    for (ir_value r = last < f->code.count ? ir_parent(f, last) : 0; r; r = ir_parent(f, r))
        last = ir_at(f, r)->op == IR_LOOP ? r : last;
    return last;
}

static void set_ids(widener *w, ir_value first_along_lanes) {
    for (int a = 0; a < KERNEL_MAX_AXES; a++) {
        if (a == w->schedule.axis) {
            w->ids[a] = widen_uniform(first_along_lanes);
            continue;
        }
        ir_value first = ir_emit(w->to, IR_ID, ir_scalar(KERNEL_I64), a, 0, NULL);
        w->ids[a].axes = (w->schedule.copies[a] > 1) << a;
        for (int p = 0; p < w->parts; p++)
            w->ids[a].part[p] =
                ir_binary(w->to, KERNEL_OP_ADD, first, ir_i64(w->to, widen_position(w, p, a)));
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

static void widen_batches(widener *w, jit_mode mode) {
    ir_function *f = w->to;
    int span = jit_span(&w->schedule, w->schedule.axis);
    ir_value next =
        ir_variable(f, ir_emit(f, IR_ID, ir_scalar(KERNEL_I64), w->schedule.axis, 0, NULL));
    w->fuel = ir_variable(f, ir_i64(f, WIDEN_FUEL));

    ir_value batches = ir_open_loop(f, 0, NULL), first = ir_get(f, next);
    ir_value limit = ir_emit(f, IR_LIMIT, ir_scalar(KERNEL_I64), 0, 0, NULL);
    ir_value last = ir_binary(f, KERNEL_OP_SUB, limit, ir_i64(f, mode == JIT_HOPEFUL ? span : 1));
    IR_EMIT(f, IR_PROGRESS, IR_VOID, 0, first);
    ir_break_if(f, batches, ir_binary(f, KERNEL_OP_GT, first, last));
    set_ids(w, first);
    w->mask = mode == JIT_GENERAL && span > 1
                  ? tail_mask(w, ir_binary(f, KERNEL_OP_SUB, limit, first))
                  : widen_uniform(ir_bool(f, true));

    for (ir_value v = 1; v < w->from->code.count && !ir_failed(f->context); v++)
        widen_instruction(w, v);
    ir_set(f, next, ir_binary(f, KERNEL_OP_ADD, first, ir_i64(f, span)));
    ir_close(f, batches);
}

ir_function jit_widen(const ir_function *scalar, const jit_schedule *schedule, jit_mode mode) {
    unsigned axes = 0;
    for (int a = 0; a < KERNEL_MAX_AXES; a++)
        axes |= (jit_span(schedule, a) > 1) << a;
    ir_function result;
    widener w = {.from = scalar,
                 .to = &result,
                 .schedule = *schedule,
                 .parts = jit_part_count(schedule),
                 .lane_axis = axes & 1U << schedule->axis,
                 .of = ir_analyse_axes(scalar, axes),
                 .map = ARENA_NEW(&scalar->context->memory, widened, scalar->code.count),
                 .hopeful_until = mode == JIT_HOPEFUL ? find_last_hopeful(scalar) : 0};
    if (ir_begin(&result, scalar->context))
        widen_batches(&w, mode);
    ir_run(&result, ir_promote_variables);
    ir_optimise(&result);
    return result;
}
