/* Widens checks, loads and stores.
 *
 * An offset is made of checked indices. So where one is linear and inside, in a row that has an
 * active item, every lane may be read, whatever the mask. */
#include "fallback/jit/widener.h"

#include "fallback/jit/workspace.h"

static bool may_give_up(const widener *w, ir_value v) {
    return w->hopeful && w->hope.repeatable[v];
}

/* Whether to take for granted that a run is linear and inside. Along a loop that would fail in
 * every batch if it failed in any trip, as it does past the end. */
static bool is_hopeful(const widener *w, ir_value v) {
    unsigned axes = ir_at(w->from, v)->count > 1 ? w->of[ir_operand(w->from, v, 1)].varies : 0;
    return may_give_up(w, v) && !((axes | w->of[v].varies) >> IR_LOOP_AXIS);
}

/* Which items must do something that varies along `axes`. At least one is always active. */
static wide mask_along(widener *w, unsigned axes) {
    return w->mask.axes & axes ? widen_any(w, w->mask, axes) : widen_uniform(ir_bool(w->to, true));
}

static wide guard(widener *w, ir_value condition, wide value) {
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
    return guard(w, agree, first);
}

/* ---- Checks ---- */

static wide operand_value(widener *w, ir_value v, uint32_t index) {
    return index < ir_at(w->from, v)->count ? widen_value(w, ir_operand(w->from, v, index))
                                            : widen_uniform(ir_i64(w->to, 0));
}

/* An index as an i32, if it is no more than that widened; so it is checked and scaled in half the
 * registers. */
static wide narrow_index(widener *w, ir_value v) {
    ir_value index = ir_operand(w->from, v, 0);
    wide value = widen_value(w, index);
    kernel_type source = ir_at(w->from, index)->op == KERNEL_OP_CONVERT
                             ? ir_type_of(w->from, ir_operand(w->from, index, 0)).element
                             : KERNEL_I64;
    bool fits = vm_is_integer(source) &&
                (source == KERNEL_I32 || kernel_type_size(source) < sizeof(int32_t));
    return fits && value.axes & w->lane_axis ? widen_apply(w, KERNEL_OP_CONVERT, KERNEL_I32, &value)
                                             : value;
}

/* The items that fail a CHECK or an ASSERT, whether they are active or not. */
static wide failing_items(widener *w, ir_value v) {
    if (ir_at(w->from, v)->op != IR_CHECK)
        return widen_not(w, operand_value(w, v, 0));
    wide index = narrow_index(w, v), extent = operand_value(w, v, 1);
    kernel_type type = vm_unsigned(ir_type_of(w->to, index.part[0]).element);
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
        failing = widen_logic(w, KERNEL_OP_AND, failing, mask_along(w, failing.axes));
    return ir_unary(w->to, KERNEL_OP_NOT, widen_any(w, failing, 0).part[0]);
}

static void check_linear(widener *w, ir_value v) {
    ir_function *f = w->to;
    widened *index = &w->map[v];
    widen_linear(w, v);
    ir_value passes = ir_binary(f, KERNEL_OP_AND, index->holds, index->inside);
    if (is_hopeful(w, v)) {
        index->value = guard(w, passes, index->value);
        index->holds = index->inside = ir_bool(f, true);
        return;
    }
    ir_value region = ir_open_if(f, ir_unary(f, KERNEL_OP_NOT, passes), IR_RARE);
    if (may_give_up(w, v))
        guard(w, none_fails(w, v), widen_uniform(passes));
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
        value = guard(w, none_fails(w, v), value);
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
    ir_value token = guard(w, holds, widen_uniform(holds)).part[0];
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
        if (is_hopeful(w, v)) {
            index->value = guard(w, index->holds, index->value);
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

/* ---- Loads and stores ---- */

typedef struct access {
    unsigned axes;
    ir_value array;    /* a constant; if it is 0, offsets are addresses */
    ir_value offset;   /* the old value */
    const wide *value; /* NULL for a load */
    bool linear;
} access;

ir_value widen_array(widener *w, ir_value v) {
    ir_value array = ir_operand(w->from, v, 0);
    return ir_is_const(w->from, array) ? w->map[array].value.part[0] : ir_i64(w->to, 0);
}

/* Only in the workspace is an offset surely linear without a check, and there all lanes may be
 * read. */
static bool is_run(const widener *w, ir_value v) {
    ir_value offset = ir_operand(w->from, v, 1);
    return widen_motion(w, ir_operand(w->from, v, 0)).gait == IR_STILL &&
           (widen_motion(w, offset).gait == IR_MOSTLY_LINEAR ||
            (widen_is_linear(w, offset) && ir_at(w->from, v)->immediate == KERNEL_PRIVATE));
}

static access access_of(widener *w, ir_value v, const wide *value) {
    ir_value array = ir_operand(w->from, v, 0), offset = ir_operand(w->from, v, 1);
    return (access){.axes = w->of[array].varies | w->of[offset].varies | (value ? value->axes : 0),
                    .value = value,
                    .array = widen_array(w, v),
                    .offset = offset,
                    .linear = is_run(w, v)};
}

/* It also ties the access to this place, unless all its checks were guards. */
wide widen_locate(widener *w, ir_value v, wide offset) {
    const vm_function *kernel = w->from->context->kernel;
    ir_value array = ir_operand(w->from, v, 0);
    if (!ir_is_const(w->from, array)) {
        wide number = widen_value(w, array), base = widen_uniform(ir_i64(w->to, 0));
        for (uint32_t i = 0; i < kernel->parameter_count; i++) {
            const vm_variable *p = &kernel->variables.at[i];
            if (!p->read && !p->written)
                continue;
            wide chosen = widen_logic(w, KERNEL_OP_EQ, number, widen_uniform(ir_i64(w->to, i + 1)));
            wide data = widen_uniform(ir_word(w->to, KERNEL_I64, p->word));
            base = widen_apply(w, KERNEL_OP_SELECT, KERNEL_I64, (wide[]){data, base, chosen});
        }
        offset = widen_apply(w, KERNEL_OP_ADD, KERNEL_I64, (wide[]){base, offset});
    }
    if (!is_hopeful(w, v) || w->retreat)
        EACH_PART(p, w, offset.axes)
            offset.part[p] =
                IR_EMIT(w->to, IR_ANCHOR, ir_type_of(w->to, offset.part[p]), 0, offset.part[p]);
    return widen_share(w, offset);
}

/* The array's bit in ir_context.streamed, if it would only push others out of the caches. */
static uint64_t stream_bit(const widener *w, ir_value v) {
    const ir_context *context = w->from->context;
    const vm_function *kernel = context->kernel;
    const vm_variable *array = ir_array(w->from, ir_operand(w->from, v, 0));
    bool suits = context->assumptions.vast && context->assumptions.disjoint && array &&
                 !array->read && !(kernel->features & (VM_COOPERATES | VM_USES_ATOMICS)) &&
                 !jit_has_private_arrays(kernel);
    return suits && array - kernel->variables.at < 64
               ? UINT64_C(1) << (array - kernel->variables.at)
               : 0;
}

/* A plain store that misses holds up all the streamed ones behind it, so borders stream too. */
static bool streams_alone(const widener *w, ir_value v) {
    return !w->hopeful && !w->axes && w->from->context->streamed & stream_bit(w, v);
}

/* The access lane by lane. */
static wide access_scattered(widener *w, ir_value v, const access *a) {
    ir_function *f = w->to;
    unsigned lanes = widen_lanes(w, a->axes);
    wide offsets = widen_locate(w, v, widen_value(w, a->offset)), mask = mask_along(w, a->axes);
    wide loaded = {.axes = a->axes};
    EACH_PART(p, w, a->axes) {
        ir_value offset = ir_splat(f, offsets.part[p], lanes),
                 active = ir_splat(f, mask.part[p], lanes);
        if (a->value)
            IR_EMIT(f, streams_alone(w, v) ? IR_STREAM : IR_SCATTER, IR_VOID, 0, a->array, offset,
                    ir_splat(f, a->value->part[p], lanes), active);
        else
            loaded.part[p] =
                IR_EMIT(f, IR_GATHER, ((ir_type){ir_type_of(w->from, v).element, lanes}), 0,
                        a->array, offset, active);
    }
    return widen_share(w, loaded);
}

/* The access as runs, from each row's first offset. */
static wide access_in_runs(widener *w, ir_value v, const access *a, wide firsts, wide mask) {
    ir_function *f = w->to;
    unsigned lanes = w->schedule.lanes;
    int64_t stride = widen_motion(w, a->offset).stride;
    bool streams = a->value && w->hopeful && lanes > 1 && stream_bit(w, v) &&
                   ir_equals(f, mask.part[0], true) && !mask.axes &&
                   stride == (int64_t)kernel_type_size(ir_type_of(f, a->value->part[0]).element);
    wide loaded = {.axes = a->axes};
    f->context->streamed |= streams ? stream_bit(w, v) : 0;
    firsts = widen_locate(w, v, firsts);
    EACH_PART(p, w, a->axes) {
        ir_value offset = widen_first_lane(w, firsts.part[p], stride, p);
        ir_value active = ir_splat(f, mask.part[p], lanes);
        if (a->value)
            IR_EMIT(f, streams ? IR_STREAM : IR_STORE_RUN, IR_VOID, (uint64_t)stride, a->array,
                    offset, ir_splat(f, a->value->part[p], lanes), active);
        else
            loaded.part[p] =
                IR_EMIT(f, IR_LOAD_RUN, ((ir_type){ir_type_of(w->from, v).element, lanes}),
                        (uint64_t)stride, a->array, offset, active);
    }
    return widen_share(w, loaded);
}

void widen_load(widener *w, ir_value v) {
    ir_function *f = w->to;
    access a = access_of(w, v, NULL);
    if (!a.linear) {
        w->map[v].value = access_scattered(w, v, &a);
        return;
    }
    const widened *offset = &w->map[a.offset];
    wide every_lane = widen_uniform(ir_bool(f, true));
    ir_value safe =
        ir_binary(f, KERNEL_OP_AND, ir_binary(f, KERNEL_OP_AND, offset->holds, offset->inside),
                  widen_all(w, mask_along(w, a.axes & ~w->lane_axis)));
    if (is_hopeful(w, v)) {
        w->map[v].value = access_in_runs(w, v, &a, guard(w, safe, offset->value), every_lane);
        return;
    }
    wide loaded = widen_declare(w, ir_type_of(w->from, v).element, a.axes);
    ir_value region = ir_open_if(f, ir_unary(f, KERNEL_OP_NOT, safe), IR_RARE);
    widen_write(w, loaded,
                ir_equals(f, offset->holds, true)
                    ? access_in_runs(w, v, &a, offset->value, mask_along(w, a.axes))
                    : access_scattered(w, v, &a));
    ir_else(f, region);
    widen_write(w, loaded, access_in_runs(w, v, &a, offset->value, every_lane));
    ir_close(f, region);
    w->map[v].value = widen_read(w, loaded);
}

void widen_store(widener *w, ir_value v) {
    wide value = widen_value(w, ir_operand(w->from, v, 2));
    access a = access_of(w, v, &value);
    const widened *offset = &w->map[a.offset];
    if (!a.linear) {
        access_scattered(w, v, &a);
    } else if (is_hopeful(w, v)) {
        access_in_runs(w, v, &a, guard(w, offset->holds, offset->value), mask_along(w, a.axes));
    } else {
        ir_value region = ir_open_if(w->to, ir_unary(w->to, KERNEL_OP_NOT, offset->holds), IR_RARE);
        access_scattered(w, v, &a);
        ir_else(w->to, region);
        access_in_runs(w, v, &a, offset->value, mask_along(w, a.axes));
        ir_close(w->to, region);
    }
}
