/* Recognises counted loops, in the form that folding and hoisting leave them in. */
#include "translator/loops.h"

enum { LONGEST_STEP = 1 << 16, MOST_EXIT_TERMS = 4 };

ir_value ir_first_of(const ir_function *f, ir_value argument) {
    return ir_operand(f, ir_parent(f, argument), (uint32_t)ir_at(f, argument)->immediate);
}

ir_value ir_next_of(const ir_function *f, ir_value argument) {
    ir_value repeat = ir_end(f, ir_parent(f, argument)) - 1;
    return ir_at(f, repeat)->op == IR_REPEAT
               ? ir_operand(f, repeat, (uint32_t)ir_at(f, argument)->immediate)
               : 0;
}

ir_value ir_loop_around(const ir_function *f, ir_value v) {
    ir_value loop = ir_parent(f, v);
    while (loop && ir_at(f, loop)->op != IR_LOOP)
        loop = ir_parent(f, loop);
    return loop;
}

bool ir_is_innermost(const ir_function *f, ir_value loop) {
    for (ir_value v = loop + 1; v < ir_end(f, loop); v++)
        if (ir_at(f, v)->op == IR_LOOP)
            return false;
    return true;
}

static bool is_spread(const ir_function *f, ir_value v) {
    for (uint32_t i = 0; ir_at(f, v)->op == KERNEL_OP_ADD && i < 2; i++) {
        ir_value step = ir_operand(f, v, i);
        if (ir_at(f, ir_at(f, step)->op == KERNEL_OP_CONVERT ? ir_operand(f, step, 0) : step)->op ==
            IR_SPREAD)
            return true;
    }
    return false;
}

/* 0 unless the value is an argument of the loop that moves by a constant. */
static int64_t step_of(const ir_function *f, ir_value loop, ir_value v) {
    kernel_type type = ir_type_of(f, v).element;
    if (ir_at(f, v)->op != IR_ARGUMENT || ir_parent(f, v) != loop || !vm_is_integer(type))
        return 0;
    ir_value next = ir_next_of(f, v);
    if (is_spread(f, next))
        return 1;
    if (ir_at(f, next)->op != KERNEL_OP_ADD || ir_operand(f, next, 0) != v ||
        !ir_is_const(f, ir_operand(f, next, 1)))
        return 0;
    int64_t step = vm_extend(vm_signed(type), ir_at(f, ir_operand(f, next, 1))->immediate);
    return step >= -LONGEST_STEP && step <= LONGEST_STEP ? step : 0;
}

/* From a condition on which the loop is left, or one of its alternatives. */
static ir_counted match_exit(const ir_function *f, ir_value loop, ir_value condition, int depth) {
    unsigned op = ir_at(f, condition)->op;
    for (uint32_t i = 0; i < 2 && op == KERNEL_OP_OR && depth < MOST_EXIT_TERMS; i++) {
        ir_counted found = match_exit(f, loop, ir_operand(f, condition, i), depth + 1);
        if (found.counter)
            return found;
    }
    for (uint32_t i = 0; i < 2 && (op == KERNEL_OP_LT || op == KERNEL_OP_LE); i++) {
        ir_value counter = ir_operand(f, condition, i), limit = ir_operand(f, condition, !i);
        int64_t step = step_of(f, loop, counter);
        if (limit < loop && (i ? step > 0 : step < 0))
            return (ir_counted){.counter = counter,
                                .start = ir_first_of(f, counter),
                                .limit = limit,
                                .step = step,
                                .spread = is_spread(f, ir_next_of(f, counter)),
                                .inclusive = op == KERNEL_OP_LT,
                                .sole_exit = depth == 0};
    }
    return (ir_counted){0};
}

bool ir_leaves(const ir_function *f, ir_value v, ir_value loop) {
    unsigned op = ir_at(f, v)->op;
    return (op == IR_BREAK || op == IR_BREAK_IF) && ir_target(f, v) <= loop;
}

ir_counted ir_count_loop(const ir_function *f, ir_value loop) {
    ir_value exit = loop + 1 + ir_at(f, loop)->count;
    while (ir_class_of(ir_at(f, exit)->op) == IR_CLASS_PURE)
        exit++;
    if (ir_at(f, exit)->op != IR_BREAK_IF)
        return (ir_counted){0};
    ir_counted counted = match_exit(f, loop, ir_condition(f, exit), 0);
    counted.exit = exit;
    counted.sole_exit &= ir_target(f, exit) == loop;
    for (ir_value v = exit + 1; counted.sole_exit && v < ir_end(f, loop); v++)
        counted.sole_exit = !ir_leaves(f, v, loop);
    return counted;
}
