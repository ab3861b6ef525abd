/* Widens control flow. A region that all items leave together stays real control flow. In one that
 * is divergent, a break only takes items out of the mask and blends their results, and control
 * jumps ahead only when no item is left: to the end of the nearest divergent arm, where others
 * wait.
 *
 * Whatever crosses a region's edge goes through variables, which are promoted afterwards. */
#include "fallback/jit/widener.h"

#include "translator/loops.h"

enum { MOST_PAID_AHEAD = 16 * WIDEN_FUEL };

typedef struct wide_region {
    ir_value exit;    /* the new region; for a divergent IF, that of the current arm */
    ir_value idle;    /* where to go when no item is left */
    wide entry;       /* the mask on entering */
    wide carried;     /* variables for a loop's mask, if that shrinks */
    wide arrived;     /* variables for the mask at the end, if items may escape */
    bool may_be_idle; /* a loop's test for that has been put off to the end of its trip */
} wide_region;

/* In instructions, of which a call to a maths routine counts as several for each lane. */
static int64_t trip_cost(const widener *w, ir_value loop) {
    enum { MATH_COST = 40, GROUP_BATCHES = 128 };
    int64_t cost = 0;
    for (ir_value v = loop; v < ir_end(w->from, loop); v++)
        cost += ir_is_math(w->from, v) ? MATH_COST * w->schedule.lanes : 1;
    return cost * (ir_at(w->from, loop)->flags & IR_SYNCS ? GROUP_BATCHES : w->parts);
}

static void burn_fuel(widener *w, ir_value amount) {
    ir_function *f = w->to;
    ir_value left = ir_binary(f, KERNEL_OP_SUB, ir_get(f, w->fuel), amount);
    ir_set(f, w->fuel, left);
    ir_value region = ir_open_if(f, ir_binary(f, KERNEL_OP_LT, left, ir_i64(f, 0)), IR_RARE);
    ir_emit(f, IR_POLL, IR_VOID, 0, 0, NULL);
    ir_set(f, w->fuel, ir_i64(f, WIDEN_FUEL));
    ir_close(f, region);
}

/* What a loop that is sure to be short burns in all, or else 0. */
static ir_value fuel_ahead(widener *w, ir_value v) {
    ir_counted loop = ir_count_loop(w->from, v);
    if (!loop.counter || loop.step < 0 || w->of[loop.start].varies || w->of[loop.limit].varies)
        return 0;
    ir_interval counter = w->intervals[loop.counter];
    int64_t cost = trip_cost(w, v) / (loop.spread ? jit_span(&w->schedule, IR_LOOP_AXIS) : 1) + 1;
    if (ir_interval_combine(KERNEL_OP_SUB, counter, counter).high > MOST_PAID_AHEAD / cost ||
        ir_covers(counter, ir_interval_of_type(ir_type_of(w->from, loop.counter).element)))
        return 0;
    ir_function *f = w->to;
    ir_value start = ir_convert(f, w->map[loop.start].value.part[0], KERNEL_I64);
    ir_value limit = ir_convert(f, w->map[loop.limit].value.part[0], KERNEL_I64);
    limit = ir_binary(f, KERNEL_OP_MAX, start,
                      ir_binary(f, KERNEL_OP_MIN, limit, ir_i64(f, counter.high)));
    return ir_binary(f, KERNEL_OP_MUL, ir_binary(f, KERNEL_OP_SUB, limit, start), ir_i64(f, cost));
}

/* Declares the variables of the arguments or results after a LOOP or END. */
static void declare_receivers(widener *w, ir_value marker) {
    ir_value last = marker + ir_receiver_count(w->from, marker);
    for (ir_value v = marker + 1; v <= last; v++) {
        unsigned axes = w->of[v].varies & ~(widen_is_linear(w, v) ? w->lane_axis : 0);
        w->map[v].variables = widen_declare(w, ir_type_of(w->from, v).element, axes);
    }
}

/* Passes the operands of a LOOP or a jump, in every item or only in the active ones. */
static void pass_values(widener *w, ir_value v, bool blend) {
    for (uint32_t i = ir_first_passed(w->from, v); i < ir_at(w->from, v)->count; i++) {
        ir_value receiver = ir_receiver(w->from, v, i), operand = ir_operand(w->from, v, i);
        wide variables = w->map[receiver].variables;
        wide value = widen_is_linear(w, receiver) ? w->map[operand].value : widen_value(w, operand);
        if (blend && w->mask.axes & variables.axes)
            value = widen_apply(
                w, KERNEL_OP_SELECT, ir_type_of(w->from, receiver).element,
                (wide[]){value, widen_read(w, variables), widen_any(w, w->mask, variables.axes)});
        widen_write(w, variables, value);
    }
}

static void leave_if_idle(widener *w, ir_value idle) {
    ir_break_if(w->to, idle, ir_unary(w->to, KERNEL_OP_NOT, widen_any(w, w->mask, 0).part[0]));
}

static ir_value idle_around(const widener *w, ir_value v) {
    ir_value parent = ir_parent(w->from, v);
    return parent ? w->map[parent].region->idle : 0;
}

static void open_divergent_arm(widener *w, ir_value v, bool first) {
    wide_region *region = w->map[v].region;
    wide condition = widen_condition(w, v);
    region->exit = region->idle = ir_open_block(w->to);
    w->mask = widen_logic(w, KERNEL_OP_AND, w->mask, first ? condition : widen_not(w, condition));
    leave_if_idle(w, region->idle);
    if (!condition.axes)
        w->mask = region->entry;
}

static void open_loop(widener *w, ir_value v) {
    wide_region *region = w->map[v].region;
    unsigned shrinks = w->of[v].varies | w->of[v].escapes;
    declare_receivers(w, v);
    pass_values(w, v, false);
    if (shrinks) {
        region->carried = widen_declare(w, KERNEL_BOOL, w->mask.axes | shrinks);
        widen_write(w, region->carried, w->mask);
    }
    ir_value ahead = fuel_ahead(w, v);
    if (ahead)
        burn_fuel(w, ahead);
    region->exit = ir_open_loop(w->to, 0, NULL);
    if (!ahead)
        burn_fuel(w, ir_i64(w->to, trip_cost(w, v)));
    if (shrinks)
        w->mask = widen_read(w, region->carried);
}

static void open_region(widener *w, ir_value v) {
    wide_region *region = w->map[v].region = ARENA_NEW(&w->to->context->memory, wide_region, 1);
    if (!region)
        return;
    unsigned op = ir_at(w->from, v)->op;
    region->entry = w->mask;
    declare_receivers(w, ir_end(w->from, v));
    if (w->of[v].escapes)
        region->arrived = widen_declare(w, KERNEL_BOOL, w->mask.axes | w->of[v].escapes);

    if (op == IR_LOOP)
        open_loop(w, v);
    else if (op != IR_IF)
        region->exit = ir_open_block(w->to);
    else if (w->of[v].varies)
        open_divergent_arm(w, v, true);
    else
        region->exit = ir_open_if(w->to, widen_condition(w, v).part[0], 0);
    region->idle = w->of[v].varies ? region->exit : idle_around(w, v);
}

static void start_second_arm(widener *w, ir_value v) {
    wide_region *region = w->map[v].region;
    w->mask = region->entry;
    if (w->of[v].varies) {
        ir_close(w->to, region->exit);
        open_divergent_arm(w, v, false);
    } else {
        ir_else(w->to, region->exit);
    }
}

static void close_region(widener *w, ir_value v) {
    wide_region *region = w->map[v].region;
    ir_close(w->to, region->exit);
    w->mask = region->entry;
    if (!(ir_at(w->from, v)->flags & IR_REACHED)) {
        /* Every item broke past it. If they did so apart, control still comes out here. */
        if (w->of[v].escapes)
            ir_break(w->to, idle_around(w, v));
    } else if (w->of[v].escapes) {
        w->mask = widen_read(w, region->arrived);
        leave_if_idle(w, idle_around(w, v));
    }
}

/* Records that some of the active items take a break. Results may be blended into all of them,
 * since those that stay will overwrite theirs, or never read them. */
static void arrive(widener *w, ir_value v, wide leaving) {
    ir_value target = ir_target(w->from, v);
    pass_values(w, v, w->of[target].varies);
    if (w->of[target].escapes) {
        wide arrived = w->map[target].region->arrived;
        widen_write(w, arrived,
                    widen_logic(w, KERNEL_OP_OR, widen_read(w, arrived),
                                widen_any(w, leaving, arrived.axes)));
    }
}

/* Whether the rest of a trip may run with no item active, and so stay in one piece of code. */
static bool only_arithmetic_follows(const ir_function *f, ir_value v) {
    while (ir_is_cheap(f, v + 1))
        v++;
    return ir_at(f, v + 1)->op == IR_REPEAT;
}

static void widen_break(widener *w, ir_value v) {
    ir_value target = ir_target(w->from, v), idle = idle_around(w, v);
    wide condition =
        ir_condition(w->from, v) ? widen_condition(w, v) : widen_uniform(ir_bool(w->to, true));
    if (condition.axes) {
        arrive(w, v, widen_logic(w, KERNEL_OP_AND, w->mask, condition));
        w->mask = widen_logic(w, KERNEL_OP_AND, w->mask, widen_not(w, condition));
        if (only_arithmetic_follows(w->from, v))
            w->map[ir_parent(w->from, v)].region->may_be_idle = true;
        else
            leave_if_idle(w, idle);
        return;
    }
    ir_value taken = ir_open_if(w->to, condition.part[0], 0);
    arrive(w, v, w->mask);
    ir_break(w->to, w->of[target].varies ? idle : w->map[target].region->exit);
    ir_close(w->to, taken);
}

static void widen_repeat(widener *w, ir_value v) {
    ir_value loop = ir_target(w->from, v);
    if (w->map[loop].region->may_be_idle)
        leave_if_idle(w, w->map[loop].region->idle);
    pass_values(w, v, false);
    if (w->of[loop].varies | w->of[loop].escapes)
        widen_write(w, w->map[loop].region->carried, w->mask);
}

void widen_control(widener *w, ir_value v) {
    const ir_instruction *old = ir_at(w->from, v);
    switch (old->op) {
    case IR_ELSE: start_second_arm(w, (ir_value)old->immediate); break;
    case IR_END: close_region(w, (ir_value)old->immediate); break;
    case IR_ARGUMENT:
    case IR_RESULT: w->map[v].value = widen_read(w, w->map[v].variables); break;
    case IR_BREAK:
    case IR_BREAK_IF: widen_break(w, v); break;
    case IR_REPEAT: widen_repeat(w, v); break;
    default: open_region(w, v);
    }
}
