/* Widens checks, loads and stores.
 *
 * An offset is made of checked indices, and a linear check holds only if its whole row is in
 * bounds. So where an offset holds, in a row with an active item, every lane may be read, masked or
 * not. */
#include "fallback/jit/widener.h"

static bool is_hopeful(const widener *w, ir_value v) {
    return v <= w->hopeful_until;
}

/* Which items must do something that varies along `axes`. At least one is always active. */
static wide mask_along(widener *w, unsigned axes) {
    return w->mask.axes & axes ? widen_any(w, w->mask, axes) : widen_uniform(ir_bool(w->to, true));
}

static wide guard(widener *w, ir_value condition, wide value) {
    EACH_PART(p, w, value.axes)
        value.part[p] =
            IR_EMIT(w->to, IR_GUARD, ir_type_of(w->to, value.part[p]), 0, condition, value.part[p]);
    return widen_share(w, value);
}

/* ---- Checks ---- */

static wide operand_value(widener *w, ir_value v, uint32_t index) {
    return index < ir_at(w->from, v)->count ? widen_value(w, ir_operand(w->from, v, index))
                                            : widen_uniform(ir_i64(w->to, 0));
}

/* The items that fail a CHECK or an ASSERT, whether they are active or not. */
static wide failing_items(widener *w, ir_value v) {
    wide first = operand_value(w, v, 0);
    if (ir_at(w->from, v)->op == IR_ASSERT)
        return widen_logic(w, KERNEL_OP_NOT, first, first);
    wide extent = operand_value(w, v, 1);
    return widen_logic(w, KERNEL_OP_GE, widen_apply(w, KERNEL_OP_CONVERT, KERNEL_U64, &first),
                       widen_apply(w, KERNEL_OP_CONVERT, KERNEL_U64, &extent));
}

static void trap_part(widener *w, ir_value v, int part, ir_value failing) {
    ir_function *f = w->to;
    ir_type i64 = ir_scalar(KERNEL_I64);
    const ir_instruction *old = ir_at(w->from, v);
    ir_value region =
        ir_open_if(f, IR_EMIT(f, IR_ANY, ir_scalar(KERNEL_BOOL), 0, failing), IR_RARE);
    ir_value lane = IR_EMIT(f, IR_FIRST, i64, 0, failing), facts[KERNEL_MAX_AXES + 3];
    for (int a = 0; a < KERNEL_MAX_AXES; a++)
        facts[a] = w->ids[a].part[part];
    ir_value *along = &facts[w->schedule.axis];
    *along = ir_binary(f, KERNEL_OP_ADD, widen_first_lane(w, *along, 1, part), lane);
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
    wide active = widen_logic(w, KERNEL_OP_AND, failing, mask_along(w, failing.axes));
    ir_value region = ir_open_if(w->to, widen_any(w, active, 0).part[0], IR_RARE);
    failing = widen_logic(w, KERNEL_OP_AND, failing, w->mask);
    EACH_PART(p, w, failing.axes)
        trap_part(w, v, p, failing.part[p]);
    ir_close(w->to, region);
}

static void check_linear(widener *w, ir_value v) {
    widened *index = &w->map[v];
    widen_linear(w, v);
    if (is_hopeful(w, v)) {
        index->value = guard(w, index->holds, index->value);
        index->holds = ir_bool(w->to, true);
        return;
    }
    ir_value region = ir_open_if(w->to, ir_unary(w->to, KERNEL_OP_NOT, index->holds), IR_RARE);
    trap_if_failing(w, v);
    ir_close(w->to, region);
}

void widen_check(widener *w, ir_value v) {
    if (widen_is_linear(w, v)) {
        check_linear(w, v);
        return;
    }
    wide value = operand_value(w, v, 0);
    if (is_hopeful(w, v)) {
        wide failing = failing_items(w, v);
        if (failing.axes & w->lane_axis)
            failing = widen_logic(w, KERNEL_OP_AND, failing, mask_along(w, failing.axes));
        value = guard(w, ir_unary(w->to, KERNEL_OP_NOT, widen_any(w, failing, 0).part[0]), value);
    } else {
        trap_if_failing(w, v);
    }
    w->map[v].value = value;
}

/* ---- Loads and stores ---- */

typedef struct access {
    unsigned axes;
    ir_value array;  /* a constant; if it is 0, offsets are addresses */
    ir_value offset; /* the old value */
    bool linear;
} access;

static access access_of(widener *w, ir_value v, unsigned more_axes) {
    ir_value array = ir_operand(w->from, v, 0), offset = ir_operand(w->from, v, 1);
    bool fixed = ir_is_const(w->from, array);
    return (access){.axes = w->of[array].varies | w->of[offset].varies | more_axes,
                    .array = fixed ? w->map[array].value.part[0] : ir_i64(w->to, 0),
                    .offset = offset,
                    .linear = widen_motion(w, offset).gait == IR_MOSTLY_LINEAR &&
                              widen_motion(w, array).gait == IR_STILL};
}

/* Adds the address of an array that is chosen at run time, and ties the access to this place unless
 * all its checks were guards. */
static wide locate(widener *w, ir_value v, wide offset) {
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
    if (!is_hopeful(w, v))
        EACH_PART(p, w, offset.axes)
            offset.part[p] =
                IR_EMIT(w->to, IR_ANCHOR, ir_type_of(w->to, offset.part[p]), 0, offset.part[p]);
    return widen_share(w, offset);
}

/* The access lane by lane. `value` is NULL for a load. */
static wide access_scattered(widener *w, ir_value v, const access *a, const wide *value) {
    ir_function *f = w->to;
    unsigned lanes = widen_lanes(w, a->axes);
    wide offsets = locate(w, v, widen_value(w, a->offset)), mask = mask_along(w, a->axes);
    wide loaded = {.axes = a->axes};
    EACH_PART(p, w, a->axes) {
        ir_value offset = ir_splat(f, offsets.part[p], lanes),
                 active = ir_splat(f, mask.part[p], lanes);
        if (value)
            IR_EMIT(f, IR_SCATTER, IR_VOID, 0, a->array, offset, ir_splat(f, value->part[p], lanes),
                    active);
        else
            loaded.part[p] =
                IR_EMIT(f, IR_GATHER, ((ir_type){ir_type_of(w->from, v).element, lanes}), 0,
                        a->array, offset, active);
    }
    return widen_share(w, loaded);
}

/* The access as runs, from each row's first offset. */
static wide access_in_runs(widener *w, ir_value v, const access *a, wide firsts,
                           const wide *value) {
    ir_function *f = w->to;
    unsigned lanes = w->schedule.lanes;
    int64_t stride = widen_motion(w, a->offset).stride;
    wide mask = mask_along(w, a->axes), loaded = {.axes = a->axes};
    firsts = locate(w, v, firsts);
    EACH_PART(p, w, a->axes) {
        ir_value offset = widen_first_lane(w, firsts.part[p], stride, p);
        if (value)
            IR_EMIT(f, IR_STORE_RUN, IR_VOID, (uint64_t)stride, a->array, offset,
                    ir_splat(f, value->part[p], lanes), ir_splat(f, mask.part[p], lanes));
        else
            loaded.part[p] =
                IR_EMIT(f, IR_LOAD_RUN, ((ir_type){ir_type_of(w->from, v).element, lanes}),
                        (uint64_t)stride, a->array, offset);
    }
    return widen_share(w, loaded);
}

static wide widen_access(widener *w, ir_value v, const access *a, const wide *value) {
    ir_function *f = w->to;
    if (!a->linear)
        return access_scattered(w, v, a, value);
    const widened *offset = &w->map[a->offset];
    ir_value holds = offset->holds;
    if (!value) /* a store has its mask */
        holds = ir_binary(f, KERNEL_OP_AND, holds,
                          widen_all(w, mask_along(w, a->axes & ~w->lane_axis)));
    if (is_hopeful(w, v))
        return access_in_runs(w, v, a, guard(w, holds, offset->value), value);

    wide result = value ? *value : widen_declare(w, ir_type_of(w->from, v).element, a->axes);
    ir_value region = ir_open_if(f, ir_unary(f, KERNEL_OP_NOT, holds), IR_RARE);
    wide loaded = access_scattered(w, v, a, value);
    if (!value)
        widen_write(w, result, loaded);
    ir_else(f, region);
    loaded = access_in_runs(w, v, a, offset->value, value);
    if (!value)
        widen_write(w, result, loaded);
    ir_close(f, region);
    return value ? result : widen_read(w, result);
}

void widen_load(widener *w, ir_value v) {
    access a = access_of(w, v, 0);
    w->map[v].value = widen_access(w, v, &a, NULL);
}

void widen_store(widener *w, ir_value v) {
    wide value = widen_value(w, ir_operand(w->from, v, 2));
    access a = access_of(w, v, value.axes);
    widen_access(w, v, &a, &value);
}
