/* Values that are linear along the lane axis stay scalars: the first item of each row, and a
 * stride. For those that translator/axes.c calls mostly linear, this file makes the test. */
#include "fallback/jit/widener.h"

#include <stdlib.h>

/* The least and greatest values of a row. They are in order unless the row wraps. */
typedef struct ends {
    ir_value low, high;
} ends;

static ir_value plus(ir_function *f, ir_value v, int64_t amount) {
    return amount ? ir_binary(f, KERNEL_OP_ADD, v, ir_const(f, ir_type_of(f, v), (uint64_t)amount))
                  : v;
}

static ir_value both(ir_function *f, ir_value a, ir_value b) {
    return ir_binary(f, KERNEL_OP_AND, a, b);
}

ir_value widen_first_lane(widener *w, ir_value first, int64_t stride, int part) {
    return plus(w->to, first, stride * w->schedule.lanes * widen_position(w, part, w->along));
}

/* A linear value in all the lanes of each part. */
static wide in_all_lanes(widener *w, wide first, int64_t stride) {
    ir_function *f = w->to;
    wide result = {.axes = first.axes | w->lane_axis};
    ir_type type = {ir_type_of(f, first.part[0]).element, w->schedule.lanes};
    ir_value ramp =
        stride && type.lanes > 1 ? ir_emit(f, IR_RAMP, type, (uint64_t)stride, 0, NULL) : 0;
    EACH_PART(p, w, result.axes) {
        ir_value row = ir_splat(f, first.part[p], type.lanes);
        row = ramp ? ir_binary(f, KERNEL_OP_ADD, row, ramp) : row;
        result.part[p] = widen_first_lane(w, row, stride, p);
    }
    return widen_share(w, result);
}

/* They are compared in a type as narrow as a mask's own, if that can count them. */
wide widen_first_items(widener *w, wide count) {
    int bytes = vm_vector_bytes(vm_cpu_isa()) / w->schedule.lanes;
    kernel_type type = bytes >= 4                                                  ? KERNEL_I32
                       : bytes == 2 || jit_span(&w->schedule, w->along) > INT8_MAX ? KERNEL_I16
                                                                                   : KERNEL_I8;
    wide ramp = widen_uniform(ir_const(w->to, ir_scalar(type), 0));
    return widen_logic(w, KERNEL_OP_LT, w->lane_axis ? in_all_lanes(w, ramp, 1) : ramp,
                       widen_apply(w, KERNEL_OP_CONVERT, type, &count));
}

static bool is_check(unsigned op) {
    return op == IR_CHECK || op == IR_PROVEN;
}

wide widen_value(widener *w, ir_value v) {
    const widened *known = &w->map[v];
    if (!widen_is_linear(w, v))
        return known->value;
    if (widen_motion(w, v).gait == IR_LINEAR || ir_equals(w->to, known->holds, true))
        return in_all_lanes(w, known->value, widen_motion(w, v).stride);

    /* The analysis bounds this recursion, by the value's weight. */
    const ir_instruction *old = ir_at(w->from, v);
    wide operands[3] = {{0}};
    for (uint32_t i = 0; i < old->count; i++)
        operands[i] = widen_value(w, ir_operand(w->from, v, i));
    return is_check(old->op) ? operands[0] : widen_apply(w, old->op, old->type.element, operands);
}

static ends ends_of(widener *w, ir_value first, int64_t stride) {
    ir_value last = plus(w->to, first, stride * (jit_span(&w->schedule, w->along) - 1));
    return stride < 0 ? (ends){last, first} : (ends){first, last};
}

/* Whether every item of a row is in bounds, in one comparison with a limit that loops can hoist. */
static ir_value stays_in_bounds(widener *w, ir_value first, int64_t stride, ir_value extent) {
    ir_function *f = w->to;
    int64_t reach = llabs(stride) * (jit_span(&w->schedule, w->along) - 1);
    /* A slice's extent is one more than a length, and so may wrap to a negative number. */
    ir_value limit = plus(f, ir_binary(f, KERNEL_OP_MAX, extent, ir_i64(f, reach)), -reach);
    return ir_binary(f, KERNEL_OP_LT, ir_convert(f, ends_of(w, first, stride).low, KERNEL_U64),
                     ir_convert(f, limit, KERNEL_U64));
}

/* Whether a mask leaves alone every bit that changes along a row: its lowest bits, up to the first
 * that it would touch, hold them all. */
static ir_value spares_row(ir_function *f, kernel_op op, ends row, ir_value mask) {
    kernel_type bits = vm_unsigned(ir_type_of(f, mask).element);
    ir_value touched = op == KERNEL_OP_AND ? ir_unary(f, KERNEL_OP_NOT, mask) : mask;
    ir_value spared =
        ir_binary(f, KERNEL_OP_AND, plus(f, touched, -1), ir_unary(f, KERNEL_OP_NOT, touched));
    return ir_binary(f, KERNEL_OP_LE,
                     ir_convert(f, ir_binary(f, KERNEL_OP_XOR, row.low, row.high), bits),
                     ir_convert(f, spared, bits));
}

/* Whether an operation treats all of a row, which does not wrap, alike. `fixed` is its other
 * operand, and `swapped` says that this comes first. */
static ir_value treats_alike(ir_function *f, kernel_op op, ends row, ir_value fixed, bool swapped) {
    switch (op) {
    case KERNEL_OP_MIN: return ir_binary(f, KERNEL_OP_LE, row.high, fixed);
    case KERNEL_OP_MAX: return ir_binary(f, KERNEL_OP_LE, fixed, row.low);
    case KERNEL_OP_EQ:
    case KERNEL_OP_NE:
        return ir_binary(f, KERNEL_OP_OR, ir_binary(f, KERNEL_OP_LT, row.high, fixed),
                         ir_binary(f, KERNEL_OP_LT, fixed, row.low));
    case KERNEL_OP_LT:
    case KERNEL_OP_LE:
        return ir_binary(f, KERNEL_OP_EQ,
                         ir_binary(f, op, swapped ? fixed : row.low, swapped ? row.low : fixed),
                         ir_binary(f, op, swapped ? fixed : row.high, swapped ? row.high : fixed));
    case KERNEL_OP_AND:
    case KERNEL_OP_XOR: return spares_row(f, op, row, fixed);
    case KERNEL_OP_DIV:
    case KERNEL_OP_REM: {
        ir_value zero = ir_const(f, ir_type_of(f, fixed), 0);
        ir_value reach = ir_binary(f, KERNEL_OP_SUB, row.high, row.low);
        ir_value last =
            ir_binary(f, KERNEL_OP_ADD, ir_binary(f, KERNEL_OP_REM, row.low, fixed), reach);
        return both(f, ir_binary(f, KERNEL_OP_LE, zero, row.low),
                    ir_binary(f, KERNEL_OP_LT, last, fixed));
    }
    default: return ir_bool(f, true);
    }
}

/* The first item of one row, and in `holds` what the operation itself adds to the tests. */
static ir_value widen_row(widener *w, ir_value v, const ir_value *firsts, ir_value *holds) {
    ir_function *f = w->to;
    const ir_instruction *old = ir_at(w->from, v);
    int64_t a = widen_motion(w, ir_operand(w->from, v, 0)).stride;
    int64_t b = old->count > 1 ? widen_motion(w, ir_operand(w->from, v, 1)).stride : 0;
    if (is_check(old->op)) {
        *holds = stays_in_bounds(w, firsts[0], a, firsts[1]);
        return firsts[0];
    }
    int moving = a ? 0 : 1;
    bool widens =
        kernel_type_size(old->type.element) > kernel_type_size(ir_type_of(f, firsts[0]).element);
    *holds = ir_bool(f, true);
    if (a == b) /* both operands move alike, or neither does */
        return ir_apply(f, old->op, old->type.element, firsts);
    switch (old->op) {
    case KERNEL_OP_SELECT:
        *holds = moving ? ir_unary(f, KERNEL_OP_NOT, firsts[2]) : firsts[2];
        return firsts[moving];
    case KERNEL_OP_CONVERT:
        if (!widens)
            break;
        /* fall through */
    case KERNEL_OP_MIN:
    case KERNEL_OP_MAX:
    case KERNEL_OP_EQ:
    case KERNEL_OP_NE:
    case KERNEL_OP_LT:
    case KERNEL_OP_LE:
    case KERNEL_OP_AND:
    case KERNEL_OP_XOR:
    case KERNEL_OP_DIV:
    case KERNEL_OP_REM: {
        ends row = ends_of(w, firsts[moving], a + b);
        *holds = both(f, ir_binary(f, KERNEL_OP_LE, row.low, row.high),
                      treats_alike(f, old->op, row, firsts[!moving], moving));
        break;
    }
    default: break;
    }
    bool passes_through = old->op == KERNEL_OP_MIN || old->op == KERNEL_OP_MAX;
    return passes_through ? firsts[moving] : ir_apply(f, old->op, old->type.element, firsts);
}

void widen_linear(widener *w, ir_value v) {
    uint32_t count = ir_at(w->from, v)->count;
    const widened *operands[3];
    widened result = {.holds = ir_bool(w->to, true), .inside = ir_bool(w->to, true)};
    ir_value *test = is_check(ir_at(w->from, v)->op) ? &result.inside : &result.holds;
    for (uint32_t i = 0; i < count; i++) {
        ir_value operand = ir_operand(w->from, v, i);
        operands[i] = &w->map[operand];
        result.value.axes |= operands[i]->value.axes;
        if (widen_motion(w, operand).gait == IR_MOSTLY_LINEAR) {
            result.holds = both(w->to, result.holds, operands[i]->holds);
            result.inside = both(w->to, result.inside, operands[i]->inside);
        }
    }
    EACH_PART(p, w, result.value.axes) {
        ir_value firsts[3] = {0}, holds;
        for (uint32_t i = 0; i < count; i++)
            firsts[i] = operands[i]->value.part[p];
        result.value.part[p] = widen_row(w, v, firsts, &holds);
        *test = both(w->to, *test, holds);
    }
    result.value = widen_share(w, result.value);
    w->map[v] = result;
}
