/* Widens checks, and what stands for them in hopeful code: guards, assumptions and proofs. */
#include "fallback/jit/widener.h"

static bool may_give_up(const widener *w, ir_value v) {
    return w->hopeful && w->hope.repeatable[v];
}

bool widen_is_hopeful(const widener *w, ir_value v) {
    unsigned axes = ir_at(w->from, v)->count > 1 ? w->of[ir_operand(w->from, v, 1)].varies : 0;
    return may_give_up(w, v) && !((axes | w->of[v].varies) >> IR_LOOP_AXIS);
}

wide widen_mask_along(widener *w, unsigned axes) {
    return w->mask.axes & axes ? widen_any(w, w->mask, axes) : widen_uniform(ir_bool(w->to, true));
}

wide widen_guard(widener *w, ir_value condition, wide value) {
    if (w->retreat) {
        ir_value wrong = ir_open_if(w->to, ir_unary(w->to, KERNEL_OP_NOT, condition), IR_RARE);
        ir_break(w->to, w->retreat);
        ir_close(w->to, wrong);
        return value;
    }
    EACH_PART(p, w, value.axes)
        value.part[p] =
            IR_EMIT(w->to, IR_GUARD, ir_type_of(w->to, value.part[p]), 0, condition, value.part[p]);
    return widen_share(w, value);
}

wide widen_condition(widener *w, ir_value v) {
    ir_value condition = ir_operand(w->from, v, 0);
    if (!w->of[v].agreed)
        return widen_value(w, condition);
    wide rows = w->map[condition].value, first = widen_uniform(rows.part[0]);
    ir_value agree = widen_all(w, widen_logic(w, KERNEL_OP_EQ, rows, first));
    if (widen_is_linear(w, condition))
        agree = ir_binary(w->to, KERNEL_OP_AND, agree, w->map[condition].holds);
    return widen_guard(w, agree, first);
}

static wide operand_value(widener *w, ir_value v, uint32_t index) {
    return index < ir_at(w->from, v)->count ? widen_value(w, ir_operand(w->from, v, index))
                                            : widen_uniform(ir_i64(w->to, 0));
}

/* An index as it was before it was widened, if an i32 holds that; so it is checked and scaled in
 * fewer registers. */
static wide narrow_index(widener *w, ir_value v) {
    ir_value index = ir_operand(w->from, v, 0);
    wide value = widen_value(w, index);
    kernel_type source = ir_at(w->from, index)->op == KERNEL_OP_CONVERT
                             ? ir_type_of(w->from, ir_operand(w->from, index, 0)).element
                             : KERNEL_I64;
    bool fits = vm_is_integer(source) &&
                (source == KERNEL_I32 || kernel_type_size(source) < sizeof(int32_t));
    return fits && value.axes & w->lane_axis ? widen_apply(w, KERNEL_OP_CONVERT, source, &value)
                                             : value;
}

/* The items that fail a CHECK or an ASSERT, whether they are active or not. */
static wide failing_items(widener *w, ir_value v) {
    if (ir_at(w->from, v)->op != IR_CHECK)
        return widen_not(w, operand_value(w, v, 0));
    wide index = narrow_index(w, v), extent = operand_value(w, v, 1);
    kernel_type type =
        ir_type_of(w->to, index.part[0]).element == KERNEL_I64 ? KERNEL_U64 : KERNEL_U32;
    extent = widen_apply(w, KERNEL_OP_CONVERT, KERNEL_U64, &extent);
    if (type == KERNEL_U32) {
        ir_value most = ir_const(w->to, ir_scalar(KERNEL_U64), UINT64_C(1) << 31);
        extent = widen_apply(w, KERNEL_OP_MIN, KERNEL_U64, (wide[3]){extent, widen_uniform(most)});
    }
    return widen_logic(w, KERNEL_OP_GE, widen_apply(w, KERNEL_OP_CONVERT, type, &index),
                       widen_apply(w, KERNEL_OP_CONVERT, type, &extent));
}

void widen_locate_item(widener *w, int part, ir_value lane, ir_value *ids) {
    for (int a = 0; a < KERNEL_MAX_AXES; a++)
        ids[a] = w->ids[a].part[part];
    if (w->along == IR_LOOP_AXIS)
        return;
    ir_value *along = &ids[w->along];
    *along = ir_binary(w->to, KERNEL_OP_ADD, widen_first_lane(w, *along, 1, part), lane);
}

static void trap_part(widener *w, ir_value v, int part, ir_value failing) {
    ir_function *f = w->to;
    ir_type i64 = ir_scalar(KERNEL_I64);
    const ir_instruction *old = ir_at(w->from, v);
    ir_value region =
        ir_open_if(f, IR_EMIT(f, IR_ANY, ir_scalar(KERNEL_BOOL), 0, failing), IR_RARE);
    ir_value lane = IR_EMIT(f, IR_FIRST, i64, 0, failing), facts[KERNEL_MAX_AXES + 3];
    widen_locate_item(w, part, lane, facts);
    for (uint32_t i = 0; i < 3; i++)
        facts[KERNEL_MAX_AXES + i] =
            old->op == IR_CHECK
                ? IR_EMIT(f, IR_EXTRACT, i64, 0, operand_value(w, v, i).part[part], lane)
                : ir_i64(f, 0);
    ir_emit(f, IR_TRAP, IR_VOID, old->immediate, COUNT_OF(facts), facts);
    ir_close(f, region);
}

static void trap_if_failing(widener *w, ir_value v) {
    wide failing = failing_items(w, v);
    /* What is still fails for every item alike, so the mask matters only once it has failed. */
    ir_value region =
        ir_open_if(w->to, failing.axes ? ir_bool(w->to, true) : failing.part[0], IR_RARE);
    failing = widen_logic(w, KERNEL_OP_AND, failing, w->mask);
    EACH_PART(p, w, failing.axes)
        trap_part(w, v, p, failing.part[p]);
    ir_close(w->to, region);
}

/* Leaves the active lanes of an index that is surely linear to the runtime, which needs no vector.
 */
static void check_runs(widener *w, ir_value v) {
    ir_function *f = w->to;
    wide first = w->map[v].value, extent = operand_value(w, v, 1), array = operand_value(w, v, 2);
    int64_t stride = widen_motion(w, v).stride;
    EACH_PART(p, w, first.axes | array.axes | w->mask.axes | w->lane_axis) {
        ir_value ids[KERNEL_MAX_AXES];
        widen_locate_item(w, p, ir_i64(f, 0), ids);
        IR_EMIT(f, IR_CHECK_RUN, IR_VOID, ir_at(w->from, v)->immediate, ids[0], ids[1], ids[2],
                widen_first_lane(w, first.part[p], stride, p), extent.part[p], array.part[p],
                ir_i64(f, w->along), ir_i64(f, stride),
                ir_splat(f, w->mask.part[p], w->schedule.lanes));
    }
}

static ir_value none_fails(widener *w, ir_value v) {
    wide failing = failing_items(w, v);
    if (failing.axes & w->lane_axis || ir_is_irregular(&w->of[ir_operand(w->from, v, 0)]))
        failing = widen_logic(w, KERNEL_OP_AND, failing, widen_mask_along(w, failing.axes));
    return ir_unary(w->to, KERNEL_OP_NOT, widen_any(w, failing, 0).part[0]);
}

static void check_linear(widener *w, ir_value v) {
    ir_function *f = w->to;
    widened *index = &w->map[v];
    widen_linear(w, v);
    ir_value passes = ir_binary(f, KERNEL_OP_AND, index->holds, index->inside);
    if (widen_is_hopeful(w, v)) {
        index->value = widen_guard(w, passes, index->value);
        index->holds = index->inside = ir_bool(f, true);
        return;
    }
    ir_value region = ir_open_if(f, ir_unary(f, KERNEL_OP_NOT, passes), IR_RARE);
    if (may_give_up(w, v))
        widen_guard(w, none_fails(w, v), widen_uniform(passes));
    else if (ir_equals(f, index->holds, true) && !widen_motion(w, ir_operand(w->from, v, 2)).gait)
        check_runs(w, v);
    else
        trap_if_failing(w, v);
    ir_close(f, region);
    if (!w->mask.axes && ir_equals(f, index->holds, true))
        index->inside = ir_bool(f, true); /* every lane is active, and has passed */
}

void widen_check(widener *w, ir_value v) {
    if (widen_is_linear(w, v)) {
        check_linear(w, v);
        return;
    }
    wide value = narrow_index(w, v);
    if (may_give_up(w, v))
        value = widen_guard(w, none_fails(w, v), value);
    else
        trap_if_failing(w, v);
    if (ir_at(w->from, v)->op == IR_CHECK)
        w->map[v].value = widen_apply(w, KERNEL_OP_CONVERT, KERNEL_I64, &value);
}

void widen_assumption(widener *w, ir_value v) {
    const widened *condition = &w->map[ir_operand(w->from, v, 0)];
    ir_value holds =
        widen_is_linear(w, ir_operand(w->from, v, 0))
            ? ir_binary(w->to, KERNEL_OP_AND, condition->holds, widen_all(w, condition->value))
            : none_fails(w, v);
    ir_value token = widen_guard(w, holds, widen_uniform(holds)).part[0];
    if (ir_at(w->from, v)->immediate)
        token = IR_EMIT(w->to, IR_ANCHOR, ir_scalar(KERNEL_BOOL), 0, token);
    w->map[v].value = widen_uniform(token);
}

/* The proof is for the active items only, so a run is surely inside only if they fill it. */
void widen_proof(widener *w, ir_value v) {
    widened *index = &w->map[v];
    if (widen_is_linear(w, v)) {
        widen_linear(w, v);
        if (!(w->mask.axes & w->lane_axis))
            index->inside = ir_bool(w->to, true);
        if (widen_is_hopeful(w, v)) {
            index->value = widen_guard(w, index->holds, index->value);
            index->holds = ir_bool(w->to, true);
        }
    } else {
        index->value = narrow_index(w, v);
    }
    ir_value token = w->map[ir_operand(w->from, v, 2)].value.part[0];
    EACH_PART(p, w, index->value.axes) {
        ir_value *part = &index->value.part[p];
        *part = ir_convert(
            w->to, IR_EMIT(w->to, IR_AFTER, ir_type_of(w->to, *part), 0, token, *part), KERNEL_I64);
    }
    index->value = widen_share(w, index->value);
}
