/* A loop becomes one over whole batches of trips, and a last batch under a mask. Each trip of a
 * batch has reductions of its own, which are combined at the end. A back end does the rest, as it
 * would for work-items. */
#include "translator/spread.h"

typedef struct spreader {
    ir_rewrite *rewrite;
    ir_value loop;
    uint32_t count; /* of its arguments */
    ir_parallel_loop plan;
    ir_value partial[IR_MOST_REDUCTIONS]; /* variables, by argument */
    ir_value won_at[IR_MOST_REDUCTIONS];  /* for a leader: the counter when it last changed */
    ir_value sum[IR_MOST_REDUCTIONS];     /* if it is ordered: that of the batches so far */
    ir_value next;                        /* a variable for the counter */
    ir_value trial, found;                /* regions: around one batch, and around them all */
} spreader;

static ir_value argument_at(const spreader *s, uint32_t i) {
    return s->loop + 1 + i;
}

static bool leads(const spreader *s, uint32_t i) {
    return s->plan.of[i].op == KERNEL_OP_SELECT && s->plan.of[i].leader == i;
}

/* Whether the first value must be taken in just once, at the end. */
static bool counts_repeats(unsigned op) {
    return op == KERNEL_OP_ADD || op == KERNEL_OP_MUL || op == KERNEL_OP_XOR;
}

static void declare_partials(spreader *s) {
    ir_function *f = s->rewrite->to;
    for (uint32_t i = 0; i < s->count; i++) {
        ir_value first = ir_mapped(s->rewrite, s->loop, i);
        unsigned op = s->plan.of[i].op;
        s->sum[i] = s->plan.of[i].ordered ? ir_variable(f, first) : 0;
        if (counts_repeats(op))
            first = ir_convert(f, ir_i64(f, op == KERNEL_OP_MUL), ir_type_of(f, first).element);
        s->partial[i] = op ? ir_variable(f, first) : 0;
        s->won_at[i] = leads(s, i) ? ir_variable(f, s->rewrite->map[s->plan.counted.start]) : 0;
    }
}

static ir_value across(ir_function *f, kernel_op op, ir_value v) {
    return IR_EMIT(f, IR_ACROSS, ir_type_of(f, v), op, v);
}

static ir_value trip_number(ir_function *f) {
    return ir_emit(f, IR_ID, ir_scalar(KERNEL_I64), IR_LOOP_AXIS, 0, NULL);
}

static ir_value advanced(ir_function *f, ir_value counter, ir_value trips) {
    return ir_binary(f, KERNEL_OP_ADD, counter,
                     ir_convert(f, trips, ir_type_of(f, counter).element));
}

static void reduce_trips(spreader *s, ir_value counter) {
    ir_rewrite *r = s->rewrite;
    ir_function *f = r->to;
    for (uint32_t i = 0; i < s->count; i++)
        r->map[argument_at(s, i)] = s->partial[i] ? ir_get(f, s->partial[i]) : counter;
    for (ir_value v = argument_at(s, s->count); v < ir_end(r->from, s->loop) - 1; v++)
        if (v != s->plan.counted.exit)
            ir_copy(r, v);
    for (uint32_t i = 0; i < s->count; i++) {
        ir_value next = ir_next_of(r->from, argument_at(s, i));
        if (s->partial[i])
            ir_set(f, s->partial[i], r->map[next]);
        if (s->won_at[i])
            ir_set(f, s->won_at[i],
                   ir_select(f, counter, ir_get(f, s->won_at[i]), ir_mapped(r, next, 2)));
    }
}

/* Sets a variable in the trips that would leave the loop, other than at its limit. */
static void try_trips(spreader *s, ir_value counter, ir_value leaves) {
    ir_rewrite *r = s->rewrite;
    ir_function *f = r->to;
    r->map[s->plan.counted.counter] = counter;
    for (ir_value v = argument_at(s, 1); v < ir_end(r->from, s->loop) - 1; v++)
        if (!ir_leaves(r->from, v, s->loop)) {
            ir_copy(r, v);
        } else if (v != s->plan.counted.exit ||
                   ir_at(r->from, ir_condition(r->from, v))->op == KERNEL_OP_OR) {
            ir_value condition = ir_condition(r->from, v) ? ir_mapped(r, v, 0) : ir_bool(f, true);
            ir_set(f, leaves, condition);
            ir_break_if(f, s->trial, condition);
        }
}

/* Adding it changes no float. */
static ir_value negative_zero(ir_function *f, ir_value like) {
    return ir_const(f, ir_type_of(f, like), vm_float_bits(ir_type_of(f, like).element, -0.0));
}

/* Runs the trips of a batch for which `active` holds. A search that finds anything in them leaves
 * `found`, with the counter at the first find in `next`. */
static void run_batch(spreader *s, ir_value first, ir_value active) {
    ir_function *f = s->rewrite->to;
    ir_value leaves = ir_variable(f, ir_bool(f, false));
    for (uint32_t i = 0; i < s->count; i++)
        if (s->sum[i])
            ir_set(f, s->partial[i], negative_zero(f, s->sum[i]));
    s->trial = ir_open_if(f, active, 0);
    if (s->plan.searches)
        try_trips(s, advanced(f, first, trip_number(f)), leaves);
    else
        reduce_trips(s, advanced(f, first, trip_number(f)));
    ir_close(f, s->trial);
    for (uint32_t i = 0; i < s->count; i++)
        if (s->sum[i])
            ir_set(f, s->sum[i],
                   IR_EMIT(f, IR_ADD_IN_TURN, ir_type_of(f, s->sum[i]), 0, ir_get(f, s->sum[i]),
                           ir_get(f, s->partial[i])));
    if (!s->plan.searches)
        return;
    ir_value any = ir_open_if(f, across(f, KERNEL_OP_OR, ir_get(f, leaves)), 0);
    ir_value trip = ir_select(f, trip_number(f), ir_i64(f, IR_LONGEST_RUN), ir_get(f, leaves));
    ir_set(f, s->next,
           advanced(f, first, across(f, KERNEL_OP_MIN, ir_convert(f, trip, KERNEL_I16))));
    ir_break(f, s->found);
    ir_close(f, any);
}

static void run_batches(spreader *s) {
    ir_function *f = s->rewrite->to;
    ir_value start = s->rewrite->map[s->plan.counted.start];
    kernel_type type = ir_type_of(f, start).element;
    ir_value span = ir_emit(f, IR_SPREAD, ir_scalar(KERNEL_I64), 0, 0, NULL);
    ir_value stop = ir_binary(f, KERNEL_OP_MAX, start, s->rewrite->map[s->plan.counted.limit]);
    ir_value trips = ir_convert(f, ir_binary(f, KERNEL_OP_SUB, stop, start), vm_unsigned(type));
    ir_value rest = ir_binary(f, KERNEL_OP_REM, ir_convert(f, trips, KERNEL_U64),
                              ir_convert(f, span, KERNEL_U64));
    rest =
        ir_binary(f, KERNEL_OP_AND, ir_convert(f, rest, KERNEL_I64), ir_i64(f, IR_LONGEST_RUN - 1));
    ir_value last = ir_binary(f, KERNEL_OP_SUB, stop, ir_convert(f, rest, type));

    s->next = ir_variable(f, start);
    s->found = ir_open_block(f);
    ir_value whole = ir_open_loop(f, 0, NULL), first = ir_get(f, s->next);
    ir_break_if(f, whole, ir_binary(f, KERNEL_OP_LE, last, first));
    run_batch(s, first, ir_bool(f, true));
    ir_set(f, s->next, advanced(f, first, span));
    ir_close(f, whole);
    run_batch(s, last, IR_EMIT(f, IR_WITHIN, ir_scalar(KERNEL_BOOL), 0, rest));
    ir_set(f, s->next, stop);
    ir_close(f, s->found);
}

/* The trips whose partial results are the first to hold the leader's extreme. If no trip has won,
 * that is all of them, and they are alike. */
static ir_value winners(spreader *s, uint32_t leader) {
    ir_function *f = s->rewrite->to;
    bool greatest = s->plan.of[leader].greatest;
    ir_value own = ir_get(f, s->partial[leader]), won_at = ir_get(f, s->won_at[leader]);
    ir_value extreme = across(f, greatest ? KERNEL_OP_MAX : KERNEL_OP_MIN, own);
    ir_value beaten = ir_binary(f, greatest ? KERNEL_OP_LT : KERNEL_OP_GT, own, extreme);
    ir_value earliest = across(
        f, KERNEL_OP_MIN, ir_select(f, s->rewrite->map[s->plan.counted.limit], won_at, beaten));
    return ir_binary(f, KERNEL_OP_AND, ir_unary(f, KERNEL_OP_NOT, beaten),
                     ir_binary(f, KERNEL_OP_EQ, won_at, earliest));
}

static ir_value combine(spreader *s, uint32_t i) {
    ir_function *f = s->rewrite->to;
    ir_value partial = ir_get(f, s->partial[i]);
    unsigned op = s->plan.of[i].op;
    if (s->sum[i])
        return ir_get(f, s->sum[i]);
    if (counts_repeats(op))
        return ir_binary(f, op, ir_mapped(s->rewrite, s->loop, i), across(f, op, partial));
    if (op != KERNEL_OP_SELECT)
        return across(f, op, partial);
    kernel_type type = ir_type_of(f, partial).element;
    ir_value bits = ir_bits_of(f, partial), none = ir_const(f, ir_type_of(f, bits), 0);
    bits = across(f, KERNEL_OP_OR, ir_select(f, bits, none, winners(s, s->plan.of[i].leader)));
    return vm_is_float(type) ? ir_apply(f, KERNEL_OP_BITCAST, type, (ir_value[3]){bits}) : bits;
}

ir_value ir_spread_loop(ir_rewrite *r, ir_value loop, const ir_parallel_loop *plan) {
    spreader *s = &(spreader){
        .rewrite = r, .loop = loop, .count = ir_at(r->from, loop)->count, .plan = *plan};
    ir_value exit = s->plan.counted.exit;
    declare_partials(s);
    run_batches(s);
    if (s->plan.searches) { /* the loop itself then takes over, for one trip */
        r->map[s->loop] = ir_open_loop(r->to, 1, (ir_value[]){ir_get(r->to, s->next)});
        return s->loop;
    }
    for (uint32_t i = 1; i < ir_at(r->from, exit)->count; i++) {
        ir_value passed = ir_operand(r->from, exit, i);
        r->map[ir_receiver(r->from, exit, i)] =
            passed < s->loop ? r->map[passed] : combine(s, passed - s->loop - 1);
    }
    return ir_end(r->from, s->loop) + ir_at(r->from, exit)->count - 1;
}
