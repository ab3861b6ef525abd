/* A load cannot start before the checks ahead of it have passed, so a loop that checks what it has
 * loaded waits for memory in every trip. Here a loop that only reads is preceded by one that takes
 * several trips at once, in which a failed check only skips its trip's loads. If any has failed,
 * the loop itself starts again from the first of those trips, and traps as it would have. */
#include "translator/ahead.h"

#include "translator/indices.h"
#include "translator/loops.h"

enum { TRIPS_AT_ONCE = 4, LONGEST_BODY = 64 /* instructions */, MOST_ARGUMENTS = 8 };

typedef struct reader {
    ir_rewrite *rewrite;
    ir_value loop;
    ir_counted counted;
    uint32_t count;                /* of its arguments */
    ir_value held[MOST_ARGUMENTS]; /* what they are after the trips so far */
} reader;

/* A trip's loads and checks must owe nothing to earlier trips, which may have failed. `carried` is
 * zeroed room, by value. */
static bool suits(const ir_function *f, ir_value loop, const ir_counted *counted, bool *carried) {
    if (counted->step != 1 || counted->inclusive || !counted->sole_exit ||
        ir_end(f, loop) - loop > LONGEST_BODY || ir_at(f, loop)->count > MOST_ARGUMENTS ||
        kernel_type_size(ir_type_of(f, counted->counter).element) < sizeof(int32_t))
        return false;
    bool checks = false, loads = false;
    for (ir_value v = loop + 1; v < ir_end(f, loop) - 1; v++) {
        const ir_instruction *at = ir_at(f, v);
        ir_class class = ir_class_of(at->op);
        carried[v] = at->op == IR_ARGUMENT && v != counted->counter;
        for (uint32_t i = 0; i < at->count; i++)
            carried[v] |= ir_operand(f, v, i) > loop && carried[ir_operand(f, v, i)];
        if (class == IR_CLASS_PURE || at->op == IR_ARGUMENT || v == counted->exit)
            continue;
        bool is_load = at->op == IR_LOAD && at->immediate == KERNEL_GLOBAL;
        if (carried[v] || !(is_load || class == IR_CLASS_CHECK))
            return false;
        loads |= is_load;
        checks |= !is_load;
    }
    return checks && loads;
}

static ir_value both(ir_function *f, ir_value a, ir_value b) {
    return ir_binary(f, KERNEL_OP_AND, a, b);
}

/* An index that counts from the end is left to the loop itself. */
static ir_value passes(ir_rewrite *r, const ir_interval *bounds, ir_value check) {
    if (ir_at(r->from, check)->op == IR_ASSERT)
        return ir_mapped(r, check, 0);
    r->map[check] = r->map[ir_plain_index(r->from, check)];
    return ir_unary(r->to, KERNEL_OP_NOT, ir_is_outside(r, bounds, check));
}

static void load_if(ir_rewrite *r, ir_value load, ir_value condition) {
    ir_value value = ir_variable(r->to, ir_const(r->to, ir_type_of(r->from, load), 0));
    ir_value region = ir_open_if(r->to, condition, 0);
    ir_copy(r, load);
    ir_set(r->to, value, r->map[load]);
    ir_close(r->to, region);
    r->map[load] = ir_get(r->to, value);
}

/* Gives whether it was due and failed. */
static ir_value try_trip(reader *a, const ir_interval *bounds, ir_value counter, ir_value due) {
    ir_rewrite *r = a->rewrite;
    ir_value sound = due;
    for (uint32_t i = 0; i < a->count; i++)
        r->map[a->loop + 1 + i] = a->held[i];
    r->map[a->counted.counter] = counter;
    for (ir_value v = a->loop + 1 + a->count; v < ir_end(r->from, a->loop) - 1; v++) {
        unsigned op = ir_at(r->from, v)->op;
        if (op == IR_LOAD)
            load_if(r, v, sound);
        else if (ir_class_of(op) == IR_CLASS_CHECK)
            sound = both(r->to, sound, passes(r, bounds, v));
        else if (v != a->counted.exit)
            ir_copy(r, v);
    }
    for (uint32_t i = 0; i < a->count; i++)
        a->held[i] =
            ir_select(r->to, r->map[ir_next_of(r->from, a->loop + 1 + i)], a->held[i], due);
    return ir_binary(r->to, KERNEL_OP_XOR, due, sound);
}

/* The limit, but with room for a counter to pass it without wrapping, in 32 bits if it fits them.
 */
static ir_value safe_limit(const reader *a, const ir_interval *bounds) {
    ir_function *f = a->rewrite->to;
    ir_value limit = a->rewrite->map[a->counted.limit];
    ir_type type = ir_type_of(f, limit);
    uint64_t most = ir_covers(ir_interval_of_type(KERNEL_I32), bounds[a->counted.limit])
                        ? INT32_MAX
                        : vm_wrap(type.element, UINT64_MAX) / 2;
    return ir_binary(f, KERNEL_OP_MIN, limit, ir_const(f, type, most - TRIPS_AT_ONCE));
}

/* Ends by opening the loop itself, for whatever trips are left. */
static void read_ahead(reader *a, const ir_interval *bounds) {
    ir_rewrite *r = a->rewrite;
    ir_function *f = r->to;
    ir_value variables[MOST_ARGUMENTS] = {0}, limit = safe_limit(a, bounds);
    ir_type type = ir_type_of(f, limit);
    for (uint32_t i = 0; i < a->count; i++)
        variables[i] = ir_variable(f, ir_mapped(r, a->loop, i));
    ir_value ahead = ir_open_loop(f, 0, NULL), failed = ir_bool(f, false);
    for (uint32_t i = 0; i < a->count; i++)
        a->held[i] = ir_get(f, variables[i]);
    ir_value *counter = &a->held[a->counted.counter - a->loop - 1], first = *counter;
    ir_break_if(f, ahead, ir_binary(f, KERNEL_OP_LE, limit, first));
    for (int trip = 0; trip < TRIPS_AT_ONCE; trip++) {
        ir_value own = ir_binary(f, KERNEL_OP_ADD, first, ir_const(f, type, trip));
        ir_value due = trip ? ir_binary(f, KERNEL_OP_LT, own, limit) : ir_bool(f, true);
        failed = ir_binary(f, KERNEL_OP_OR, failed, try_trip(a, bounds, own, due));
    }
    ir_break_if(f, ahead, failed);
    *counter = ir_binary(f, KERNEL_OP_ADD, first, ir_const(f, type, TRIPS_AT_ONCE));
    for (uint32_t i = 0; i < a->count; i++)
        ir_set(f, variables[i], a->held[i]);
    ir_close(f, ahead);
    for (uint32_t i = 0; i < a->count; i++)
        a->held[i] = ir_get(f, variables[i]);
    *counter = ir_binary(f, KERNEL_OP_MIN, *counter,
                         ir_binary(f, KERNEL_OP_MAX, r->map[a->counted.start], limit));
    r->map[a->loop] = ir_open_loop(f, a->count, a->held);
}

bool ir_read_ahead(ir_function *f) {
    bool *carried = ARENA_NEW(&f->context->memory, bool, f->code.count), found = false;
    const ir_interval *bounds = ir_find_intervals(f);
    ir_function to;
    ir_rewrite r;
    if (!ir_begin(&to, f->context) || !ir_rewrite_begin(&r, f, &to))
        return false;
    for (ir_value v = 1; v < f->code.count; v++) {
        reader a = {.rewrite = &r, .loop = v, .count = ir_at(f, v)->count};
        if (ir_at(f, v)->op == IR_LOOP)
            a.counted = ir_count_loop(f, v);
        if (a.counted.counter && suits(f, v, &a.counted, carried)) {
            read_ahead(&a, bounds);
            found = true;
        } else {
            ir_copy(&r, v);
        }
    }
    if (!found)
        return false;
    *f = to;
    ir_run(f, ir_promote_variables);
    ir_run(f, ir_remove_dead);
    return true;
}
