/* Items that each walk a row reach a line of memory apiece in every trip, and the members of a team
 * that shares one row reach the same line. Code with checks is left alone, since a trap must name
 * the first trip that fails. */
#include "translator/teams.h"

#include "translator/spread.h"
#include "translator/traffic.h"

enum {
    LONG_LOOP = 4 * IR_TEAM, /* trips, from which the combining at its end is worth while */
    SHORT_LOOP = 8,          /* trips, up to which every member may as well make them all */
    LEAST_SAVING = 4,        /* the factor by which the traffic must fall */
};

static bool is_plain(const ir_function *f) {
    for (ir_value v = 1; v < f->code.count; v++) {
        const ir_instruction *at = ir_at(f, v);
        ir_class class = ir_class_of(at->op);
        if (at->op == IR_LOAD || at->op == IR_STORE
                ? at->immediate != KERNEL_GLOBAL
                : class == IR_CLASS_CHECK || class == IR_CLASS_EFFECT)
            return false;
    }
    return true;
}

static bool can_be_shared(const ir_function *f, const ir_parallel_loop *plan) {
    for (int i = 0; i < IR_MOST_REDUCTIONS; i++)
        if (plan->of[i].ordered)
            return false;
    return plan->counted.counter && !plan->searches &&
           kernel_type_size(ir_type_of(f, plan->counted.counter).element) >= sizeof(int32_t);
}

static void meet(ir_function *f) {
    ir_emit(f, IR_BARRIER, IR_VOID, 0, 0, NULL);
}

static ir_value member(ir_function *f) {
    return ir_emit(f, IR_ID, ir_scalar(KERNEL_I64), IR_LOOP_AXIS, 0, NULL);
}

static void store_once(ir_rewrite *r, ir_value store) {
    meet(r->to);
    ir_value first =
        ir_open_if(r->to, ir_binary(r->to, KERNEL_OP_EQ, member(r->to), ir_i64(r->to, 0)), 0);
    ir_copy(r, store);
    ir_close(r->to, first);
    meet(r->to);
}

/* False if a loop is neither short nor one to share. */
static bool share_loops(const ir_function *from, ir_function *to) {
    ir_value *marks = ir_new_values(to, from->code.count);
    ir_sampler sampler = {.f = from};
    ir_rewrite r;
    if (!ir_rewrite_begin(&r, from, to))
        return false;
    for (ir_value v = 1; v < from->code.count; v++) {
        bool is_inner = ir_at(from, v)->op == IR_LOOP && ir_is_innermost(from, v);
        double trips = is_inner ? ir_sample_trips(&sampler, v, SHORT_LOOP + 1) : 0;
        if (trips > SHORT_LOOP) {
            ir_parallel_loop plan = ir_find_parallel(from, v, marks);
            if (trips < LONG_LOOP || !can_be_shared(from, &plan))
                return false;
            meet(to);
            v = ir_spread_loop(&r, v, &plan);
            meet(to);
        } else if (ir_at(from, v)->op == IR_STORE) {
            store_once(&r, v);
        } else {
            ir_copy(&r, v);
        }
    }
    return ir_contains(to, IR_SPREAD);
}

static ir_value shuffle(ir_function *f, ir_value value, ir_value from) {
    return IR_EMIT(f, IR_SHUFFLE, ir_type_of(f, value), 0, value, ir_convert(f, from, KERNEL_I32));
}

/* Members must agree on every branch, and the order of floats can decide a zero's sign or a NaN's
 * bits. So they all take the first member's. */
static ir_value combine(ir_function *f, kernel_op op, ir_value value) {
    for (int apart = IR_TEAM / 2; apart; apart /= 2) {
        ir_value partner = ir_binary(f, KERNEL_OP_XOR, member(f), ir_i64(f, apart));
        value = ir_binary(f, op, value, shuffle(f, value, partner));
    }
    return vm_is_float(ir_type_of(f, value).element) ? shuffle(f, value, ir_i64(f, 0)) : value;
}

static void spell_out(const ir_function *from, ir_function *to) {
    ir_rewrite r;
    if (!ir_rewrite_begin(&r, from, to))
        return;
    for (ir_value v = 1; v < from->code.count; v++) {
        const ir_instruction *old = ir_at(from, v);
        if (old->op == IR_SPREAD)
            r.map[v] = ir_i64(to, IR_TEAM);
        else if (old->op == IR_WITHIN)
            r.map[v] = ir_binary(to, KERNEL_OP_LT, member(to), ir_mapped(&r, v, 0));
        else if (old->op == IR_ACROSS)
            r.map[v] = combine(to, (kernel_op)old->immediate, ir_mapped(&r, v, 0));
        else
            ir_copy(&r, v);
    }
}

bool ir_run_in_teams(ir_function *f, int axis) {
    ir_function shared;
    if (!ir_contains(f, IR_LOOP) || !is_plain(f) || !ir_begin(&shared, f->context) ||
        !share_loops(f, &shared))
        return false;
    ir_run(&shared, ir_promote_variables);
    if (ir_failed(f->context) ||
        LEAST_SAVING * ir_traffic_along(&shared, IR_LOOP_AXIS) > ir_traffic_along(&shared, axis))
        return false;
    ir_run(&shared, spell_out);
    ir_run(&shared, ir_remove_dead);
    *f = shared;
    return true;
}
