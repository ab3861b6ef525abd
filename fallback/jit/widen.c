/* The widening pass: the values that are computed part by part, and the choice among the rest. */
#include "fallback/jit/widener.h"

#include <assert.h>

int widen_position(const widener *w, int part, int axis) {
    for (int a = 0; a < axis; a++)
        part /= jit_copies(&w->schedule, a);
    return part % jit_copies(&w->schedule, axis);
}

int widen_owner(const widener *w, int part, unsigned axes) {
    int owner = 0;
    for (int a = IR_AXES - 1; a >= 0; a--)
        owner =
            owner * jit_copies(&w->schedule, a) + (axes >> a & 1 ? widen_position(w, part, a) : 0);
    return owner;
}

wide widen_share(const widener *w, wide value) {
    if (!value.axes) /* a later phase, with more parts, may use it */
        return widen_uniform(value.part[0]);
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

/* For the IR's own arithmetic, whose operands have one type. */
static void widen_lanewise(widener *w, ir_value v) {
    const ir_instruction *old = ir_at(w->from, v);
    wide operands[2] = {{0}}, result = {0};
    for (uint32_t i = 0; i < old->count; i++) {
        operands[i] = widen_value(w, ir_operand(w->from, v, i));
        result.axes |= operands[i].axes;
    }
    ir_type type = {old->type.element, widen_lanes(w, result.axes)};
    EACH_PART(p, w, result.axes) {
        ir_value parts[2] = {0};
        for (uint32_t i = 0; i < old->count; i++)
            parts[i] = ir_splat(w->to, operands[i].part[p], type.lanes);
        result.part[p] = ir_emit(w->to, old->op, type, 0, old->count, parts);
    }
    w->map[v].value = widen_share(w, result);
}

/* Combines the parts along the lane axis, and then the two halves of what is left. */
static void widen_across(widener *w, ir_value v) {
    ir_function *f = w->to;
    kernel_op op = (kernel_op)ir_at(w->from, v)->immediate;
    ir_type type = {ir_type_of(w->from, v).element, w->schedule.lanes};
    wide value = widen_value(w, ir_operand(w->from, v, 0));
    if (type.element == KERNEL_BOOL && op == KERNEL_OP_OR) {
        w->map[v].value = widen_any(w, value, IR_RANGE_AXES);
        return;
    }
    wide result = {.axes = value.axes & ~w->lane_axis};
    EACH_PART(p, w, value.axes | w->lane_axis) {
        ir_value *all = &result.part[widen_owner(w, p, result.axes)];
        ir_value part = ir_splat(f, value.part[p], type.lanes);
        *all = *all ? ir_binary(f, op, *all, part) : part;
    }
    EACH_PART(p, w, result.axes) {
        ir_value all = result.part[p];
        for (unsigned half = type.lanes / 2; half; half /= 2)
            all = ir_binary(f, op, all, IR_EMIT(f, IR_ROTATE, type, half, all));
        result.part[p] = IR_EMIT(f, IR_EXTRACT, ir_scalar(type.element), 0, all, ir_i64(f, 0));
    }
    w->map[v].value = widen_share(w, result);
}

static void widen_in_turn(widener *w, ir_value v) {
    ir_function *f = w->to;
    wide sum = widen_value(w, ir_operand(w->from, v, 0)),
         value = widen_value(w, ir_operand(w->from, v, 1));
    sum.axes = (sum.axes | value.axes) & ~w->lane_axis;
    for (int trip = 0; trip < jit_span(&w->schedule, w->along); trip++)
        EACH_PART(p, w, sum.axes | w->lane_axis) {
            if (widen_position(w, p, w->along) != trip / w->schedule.lanes)
                continue;
            ir_value *own = &sum.part[widen_owner(w, p, sum.axes)];
            ir_value term = IR_EMIT(f, IR_EXTRACT, ir_type_of(w->from, v), 0, value.part[p],
                                    ir_i64(f, trip % w->schedule.lanes));
            *own = ir_binary(f, KERNEL_OP_ADD,
                             IR_EMIT(f, IR_EXTRACT, ir_type_of(w->from, v), 0, *own, ir_i64(f, 0)),
                             term);
        }
    w->map[v].value = widen_share(w, sum);
}

static void widen_within(widener *w, ir_value v) {
    w->map[v].value = widen_first_items(w, widen_value(w, ir_operand(w->from, v, 0)));
}

/* The seats of each row's first item. Those of a row follow one another. */
static wide seats(widener *w) {
    int axis = w->along, next = 0;
    wide firsts = {.axes = w->axes & ~(1U << axis)};
    EACH_PART(p, w, firsts.axes)
        firsts.part[p] = ir_i64(w->to, (int64_t)next++ * jit_span(&w->schedule, axis));
    return widen_share(w, firsts);
}

static void widen_other(widener *w, ir_value v) {
    const ir_instruction *old = ir_at(w->from, v);
    switch (old->op) {
    case IR_LOAD: widen_load(w, v); break;
    case IR_STORE: widen_store(w, v); break;
    case IR_ATOMIC: widen_atomic(w, v); break;
    case IR_BARRIER:      /* phases run one after another */
    case IR_FENCE: break; /* see vm/atomic.h */
    case IR_WAIT: widen_wait(w, v); break;
    case IR_SLEEP: widen_sleep(w, v); break;
    case IR_ID:
    case IR_SEAT:
        w->map[v].value = old->op == IR_ID ? w->ids[old->immediate] : seats(w);
        w->map[v].holds = w->map[v].inside = ir_bool(w->to, true);
        break;
    case IR_PROVEN: widen_proof(w, v); break;
    case IR_ADD_CAPPED:
    case IR_TRUNCATE: widen_lanewise(w, v); break;
    case IR_ACROSS: widen_across(w, v); break;
    case IR_ADD_IN_TURN: widen_in_turn(w, v); break;
    case IR_WITHIN: widen_within(w, v); break;
    case IR_SPREAD:
        w->map[v].value = widen_uniform(ir_i64(w->to, jit_span(&w->schedule, IR_LOOP_AXIS)));
        break;
    case IR_CROWD:
        w->map[v].value = widen_uniform(ir_i64(w->to, jit_batch_items(&w->schedule)));
        break;
    default: keep_scalar(w, v);
    }
}

void widen_instruction(widener *w, ir_value v) {
    const ir_instruction *old = ir_at(w->from, v);
    ir_class class = ir_class_of(old->op);
    if (class == IR_CLASS_STRUCTURE || class == IR_CLASS_JUMP)
        widen_control(w, v);
    else if (!ir_is_open(w->to))
        return;
    else if (class == IR_CLASS_CHECK)
        (old->op == IR_ASSUME ? widen_assumption : widen_check)(w, v);
    else if (old->op >= IR_NONE)
        widen_other(w, v);
    else if (widen_is_linear(w, v))
        widen_linear(w, v);
    else
        widen_operation(w, v);
}
