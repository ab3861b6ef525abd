/* Widens atomics. Items that drop the old value of one element combine their values first. What no
 * other thread can see is then updated in plain code, lane after lane, and the rest by the runtime.
 */
#include "fallback/jit/widener.h"

#include "vm/atomic.h"

typedef struct update {
    ir_atomic atomic;
    kernel_type type;
    ir_value array;
    int count; /* of values */
} update;

/* The operands for one vector of items, or for one item. */
typedef struct update_lanes {
    ir_value offset, values[2], mask;
} update_lanes;

/* A lane is widened after it leaves its vector, which then has fewer registers to take apart. */
static ir_value lane_of(ir_function *f, ir_value v, unsigned lane) {
    if (ir_at(f, v)->op == KERNEL_OP_CONVERT && ir_type_of(f, v).element == KERNEL_I64 &&
        ir_type_of(f, ir_operand(f, v, 0)).element == KERNEL_I32)
        return ir_convert(f, lane_of(f, ir_operand(f, v, 0), lane), KERNEL_I64);
    return IR_EMIT(f, IR_EXTRACT, ir_scalar(ir_type_of(f, v).element), 0, v, ir_i64(f, lane));
}

static ir_value update_plainly(ir_function *f, const update *u, const update_lanes *all,
                               unsigned lanes) {
    ir_type type = {u->type, lanes};
    ir_value olds = ir_const(f, type, 0);
    for (unsigned lane = 0; lane < lanes; lane++) {
        ir_value offset = lane_of(f, all->offset, lane), active = lane_of(f, all->mask, lane),
                 values[2] = {0};
        for (int i = 0; i < u->count; i++)
            values[i] = lane_of(f, all->values[i], lane);
        ir_value old = IR_EMIT(f, IR_GATHER, ir_scalar(u->type), 0, u->array, offset, active);
        if (u->count)
            IR_EMIT(f, IR_SCATTER, IR_VOID, 0, u->array, offset,
                    ir_atomic_update(f, u->atomic.op, old, values), active);
        olds = IR_EMIT(f, IR_INSERT, type, lane, olds, old);
    }
    return olds;
}

/* Inactive lanes fold nothing into the first element, and so need no mask. */
static update_lanes unmasked(ir_function *f, const update *u, update_lanes all) {
    kernel_type type = ir_type_of(f, all.values[0]).element;
    if (!jit_combines(u->atomic) || !vm_is_integer(type) || !ir_array(f, u->array) ||
        ir_is_const(f, all.mask))
        return all;
    ir_value nothing = ir_const(f, ir_scalar(type), vm_atomic_identity(u->atomic.op, type));
    return (update_lanes){ir_select(f, all.offset, ir_i64(f, 0), all.mask),
                          {ir_select(f, all.values[0], nothing, all.mask)},
                          ir_bool(f, true)};
}

/* Gives the old values. */
static ir_value apply(ir_function *f, const update *u, const update_lanes *all, unsigned lanes) {
    if (u->atomic.alone)
        return update_plainly(f, u, (update_lanes[]){unmasked(f, u, *all)}, lanes);
    ir_value operands[5] = {u->array, ir_splat(f, all->offset, lanes)};
    for (int i = 0; i < u->count; i++)
        operands[2 + i] = ir_splat(f, all->values[i], lanes);
    operands[2 + u->count] = ir_splat(f, all->mask, lanes);
    return ir_emit(f, IR_UPDATE, (ir_type){u->type, lanes}, u->atomic.bits, 3 + u->count, operands);
}

/* Combines in pairs, which keeps the chain of latencies short. */
static ir_value combine(ir_function *f, kernel_op op, ir_value *values, unsigned count) {
    for (; count > 1; count = (count + 1) / 2)
        for (unsigned i = 0; i < count / 2; i++)
            values[i] = ir_atomic_update(f, op, values[i], &values[count - 1 - i]);
    return values[0];
}

/* One update for the whole batch, whose offset is still. */
static void update_once(widener *w, update *u, ir_value offset, wide value) {
    ir_function *f = w->to;
    if (u->atomic.op == KERNEL_OP_ATOMIC_SUB) {
        value = widen_apply(w, KERNEL_OP_NEG, u->type, &value);
        u->atomic.op = KERNEL_OP_ATOMIC_ADD;
    }
    kernel_op op = u->atomic.op;
    ir_value nothing = ir_const(f, ir_scalar(u->type), vm_atomic_identity(op, u->type));
    ir_value terms[JIT_MAX_LANES] = {0};
    for (int p = 0; p < w->parts; p++)
        terms[p] =
            ir_splat(f, ir_select(f, value.part[p], nothing, w->mask.part[p]), w->schedule.lanes);
    ir_value vector = combine(f, op, terms, w->parts);
    for (int lane = 0; lane < w->schedule.lanes; lane++)
        terms[lane] = lane_of(f, vector, lane);
    apply(f, u,
          &(update_lanes){offset, {combine(f, op, terms, w->schedule.lanes)}, ir_bool(f, true)}, 1);
}

void widen_atomic(widener *w, ir_value v) {
    ir_atomic atomic = ir_atomic_at(w->from, v);
    update u = {atomic, ir_type_of(w->from, v).element, widen_array(w, v),
                vm_atomic_arity(atomic.op)};
    wide offset = widen_locate(w, v, widen_value(w, ir_operand(w->from, v, 1))), values[2] = {{0}};
    for (int i = 0; i < u.count; i++)
        values[i] = widen_value(w, ir_operand(w->from, v, 2 + i));
    if (jit_combines(atomic) && !offset.axes) {
        update_once(w, &u, offset.part[0], values[0]);
        return;
    }
    wide olds = {.axes = w->axes};
    for (int p = 0; p < w->parts; p++) {
        update_lanes all = {
            offset.part[p], {values[0].part[p], values[1].part[p]}, w->mask.part[p]};
        olds.part[p] = apply(w->to, &u, &all, w->schedule.lanes);
    }
    w->map[v].value = olds;
}

/* The runtime hears of every VM_TRIPS_PER_WAIT-th trip, in the name of the first active item. */
void widen_wait(widener *w, ir_value v) {
    ir_function *f = w->to;
    wide trips = widen_value(w, ir_operand(w->from, v, 0));
    ir_value count = lane_of(f, trips.part[0], 0), facts[KERNEL_MAX_AXES + 1];
    ir_value rest = ir_binary(f, KERNEL_OP_AND, count, ir_i64(f, VM_TRIPS_PER_WAIT - 1));
    ir_value due = ir_open_if(f, ir_binary(f, KERNEL_OP_EQ, rest, ir_i64(f, 0)), IR_RARE);
    EACH_PART(p, w, w->mask.axes) {
        ir_value mask = w->mask.part[p];
        ir_value active = ir_open_if(f, IR_EMIT(f, IR_ANY, ir_scalar(KERNEL_BOOL), 0, mask), 0);
        widen_locate_item(w, p, IR_EMIT(f, IR_FIRST, ir_scalar(KERNEL_I64), 0, mask), facts);
        facts[KERNEL_MAX_AXES] = count;
        ir_emit(f, IR_STALL, IR_VOID, ir_at(w->from, v)->immediate, COUNT_OF(facts), facts);
        ir_break(f, due);
        ir_close(f, active);
    }
    ir_close(f, due);
}

/* A batch rests once, for as long as its first active item asks. */
void widen_sleep(widener *w, ir_value v) {
    ir_function *f = w->to;
    ir_value time = widen_value(w, ir_operand(w->from, v, 0)).part[0], mask = w->mask.part[0];
    time = ir_select(f, time, ir_i64(f, 0), mask);
    ir_value any = IR_EMIT(f, IR_ANY, ir_scalar(KERNEL_BOOL), 0, mask);
    ir_value lane =
        ir_select(f, IR_EMIT(f, IR_FIRST, ir_scalar(KERNEL_I64), 0, mask), ir_i64(f, 0), any);
    IR_EMIT(f, IR_SLEEP, IR_VOID, 0, IR_EMIT(f, IR_EXTRACT, ir_scalar(KERNEL_I64), 0, time, lane));
}
