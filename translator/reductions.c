/* Each value that depends on an earlier trip is marked with the argument that it comes from, and
 * may then be used only in ways that keep that argument a reduction. Memory carries nothing from
 * trip to trip if each array that is stored to is reached at just one offset, which moves with the
 * counter.
 */
#include "translator/reductions.h"

#include <stdlib.h>

enum { DEEPEST_OFFSET = 12, LARGEST_STRIDE = 1 << 16 };

static const ir_value unmarked = UINT32_MAX; /* for a result that has been passed such a value */

typedef struct finder {
    const ir_function *f;
    ir_value loop, *marks;
    ir_parallel_loop found;
} finder;

static ir_value mark_of(const finder *k, ir_value v) {
    return v > k->loop && k->marks[v] != unmarked ? k->marks[v] : 0;
}

static ir_reduction *reduction_of(finder *k, ir_value argument) {
    return &k->found.of[argument - k->loop - 1];
}

static bool settle(finder *k, ir_value argument, ir_reduction way) {
    ir_reduction *held = reduction_of(k, argument);
    if (!held->op)
        *held = way;
    return held->op == way.op && way.op != 0;
}

/* ---- Values ---- */

/* A float's min or max ignores a NaN only as its second operand. */
static bool folds(finder *k, ir_value v, ir_value argument, uint32_t side) {
    unsigned op = ir_at(k->f, v)->op;
    bool exact = !vm_is_float(ir_type_of(k->f, v).element), ordered = false, allowed;
    switch (op) {
    case KERNEL_OP_SUB: op = side == 0 ? KERNEL_OP_ADD : 0; /* fall through */
    case KERNEL_OP_ADD:
        ordered = !exact && !k->f->context->kernel->fast_math;
        allowed = !ordered || !reduction_of(k, argument)->op;
        break;
    case KERNEL_OP_MUL: allowed = exact || k->f->context->kernel->fast_math; break;
    case KERNEL_OP_MIN:
    case KERNEL_OP_MAX: allowed = exact || (side == 0 && k->f->context->kernel->fast_math); break;
    default: allowed = op == KERNEL_OP_AND || op == KERNEL_OP_OR || op == KERNEL_OP_XOR;
    }
    k->marks[v] = argument;
    return allowed && settle(k, argument, (ir_reduction){.op = op, .ordered = ordered});
}

static bool is_contest(const finder *k, ir_value v) {
    return ir_at(k->f, v)->op == KERNEL_OP_LT && mark_of(k, v);
}

/* `if x > best: best = x`, which takes its companions along. */
static bool opens_contest(finder *k, ir_value v, ir_value argument, uint32_t side) {
    const ir_function *f = k->f;
    ir_value next = ir_next_of(f, argument);
    k->marks[v] = argument;
    return ir_operand(f, v, side) == argument && ir_at(f, next)->op == KERNEL_OP_SELECT &&
           ir_operand(f, next, 0) == ir_operand(f, v, !side) && ir_operand(f, next, 2) == v;
}

static bool follows_contest(finder *k, ir_value v) {
    const ir_function *f = k->f;
    ir_value kept = ir_operand(f, v, 1), contest = ir_operand(f, v, 2),
             leader = mark_of(k, contest);
    k->marks[v] = kept;
    return !mark_of(k, ir_operand(f, v, 0)) && mark_of(k, kept) == kept &&
           ir_next_of(f, kept) == v &&
           settle(k, kept,
                  (ir_reduction){.op = KERNEL_OP_SELECT,
                                 .leader = leader - k->loop - 1,
                                 .greatest = ir_operand(f, contest, 0) == leader});
}

static bool passes_on(finder *k, ir_value v) {
    const ir_function *f = k->f;
    bool allowed = !mark_of(k, ir_condition(f, v));
    for (uint32_t i = ir_first_passed(f, v); i < ir_at(f, v)->count; i++) {
        ir_value operand = ir_operand(f, v, i), receiver = ir_receiver(f, v, i);
        ir_value mark = mark_of(k, operand);
        if (v == k->found.counted.exit) {
            allowed &= operand < k->loop || mark == operand;
        } else if (ir_at(f, v)->op == IR_REPEAT) {
            allowed &= receiver == k->found.counted.counter ||
                       (mark == receiver && reduction_of(k, receiver)->op);
        } else {
            mark = mark ? mark : unmarked;
            allowed &=
                !is_contest(k, operand) && (!k->marks[receiver] || k->marks[receiver] == mark);
            k->marks[receiver] = mark;
        }
    }
    return allowed;
}

static bool keeps_reductions(finder *k, ir_value v) {
    const ir_instruction *at = ir_at(k->f, v);
    if (ir_class_of(at->op) == IR_CLASS_JUMP)
        return passes_on(k, v);
    uint32_t marked = 0, side = 0;
    for (uint32_t i = 0; i < at->count; i++)
        if (mark_of(k, ir_operand(k->f, v, i)))
            marked++, side = i;
    if (!marked)
        return true;
    ir_value operand = ir_operand(k->f, v, side), argument = mark_of(k, operand);
    if (at->op == KERNEL_OP_SELECT && side == 2)
        return is_contest(k, operand) && follows_contest(k, v);
    if (is_contest(k, operand) || is_contest(k, ir_operand(k->f, v, 0)))
        return false;
    if (at->op == KERNEL_OP_SELECT) {
        k->marks[v] = argument;
        return marked == 2 && mark_of(k, ir_operand(k->f, v, 0)) == argument;
    }
    return marked == 1 && (at->op == KERNEL_OP_LT ? opens_contest : folds)(k, v, argument, side);
}

/* ---- Memory ---- */

/* What each trip adds to the value; something large if that is not a constant. */
static int64_t stride_of(const finder *k, ir_value v, int depth) {
    const ir_function *f = k->f;
    if (v < k->loop || v == k->found.counted.counter)
        return v > k->loop;
    unsigned op = depth < DEEPEST_OFFSET && ir_at(f, v)->count ? ir_at(f, v)->op : IR_NONE;
    int64_t stride = LARGEST_STRIDE;
    if (op == IR_CHECK || op == IR_PROVEN) {
        stride = stride_of(k, ir_operand(f, v, 0), depth + 1);
    } else if (op == KERNEL_OP_ADD || op == KERNEL_OP_SUB) {
        int64_t a = stride_of(k, ir_operand(f, v, 0), depth + 1);
        int64_t b = stride_of(k, ir_operand(f, v, 1), depth + 1);
        if (a != LARGEST_STRIDE && b != LARGEST_STRIDE)
            stride = op == KERNEL_OP_ADD ? a + b : a - b;
    } else if (op == KERNEL_OP_MUL && ir_is_const(f, ir_operand(f, v, 1))) {
        int64_t a = stride_of(k, ir_operand(f, v, 0), depth + 1);
        int64_t factor = (int64_t)ir_at(f, ir_operand(f, v, 1))->immediate;
        if (a != LARGEST_STRIDE && factor > -LARGEST_STRIDE && factor < LARGEST_STRIDE)
            stride = a * factor;
    }
    return llabs(stride) < LARGEST_STRIDE ? stride : LARGEST_STRIDE;
}

static bool keeps_memory_apart(const finder *k) {
    const ir_function *f = k->f;
    ir_value offsets[VM_MAX_PARAMETERS + 1] = {0}; /* by array operand; the loop if there are two */
    bool stored[COUNT_OF(offsets)] = {0};
    for (ir_value v = k->loop; v < ir_end(f, k->loop); v++) {
        unsigned op = ir_at(f, v)->op;
        if (op != IR_LOAD && op != IR_STORE) {
            if (ir_class_of(op) == IR_CLASS_EFFECT)
                return false;
            continue;
        }
        if (!ir_array(f, ir_operand(f, v, 0)))
            return false;
        uint64_t array = ir_at(f, ir_operand(f, v, 0))->immediate;
        ir_value offset = ir_operand(f, v, 1);
        offsets[array] = !offsets[array] || offsets[array] == offset ? offset : k->loop;
        stored[array] |= op == IR_STORE;
    }
    for (uint32_t i = 1; i <= f->context->kernel->parameter_count; i++) {
        int64_t stride = stored[i] ? stride_of(k, offsets[i], 0) : 1;
        if (!stride || stride == LARGEST_STRIDE || (stored[i] && !f->context->assumptions.disjoint))
            return false;
    }
    return true;
}

static bool only_reads(const ir_function *f, ir_value loop) {
    for (ir_value v = loop; v < ir_end(f, loop); v++)
        if (ir_class_of(ir_at(f, v)->op) == IR_CLASS_EFFECT)
            return false;
    return true;
}

ir_parallel_loop ir_find_parallel(const ir_function *f, ir_value loop, ir_value *marks) {
    finder k = {f, loop, marks, {.counted = ir_count_loop(f, loop)}};
    const ir_counted *counted = &k.found.counted;
    uint32_t count = ir_at(f, loop)->count;
    if (counted->step != 1 || counted->inclusive || count > IR_MOST_REDUCTIONS ||
        !ir_is_innermost(f, loop))
        return (ir_parallel_loop){0};
    k.found.searches = !counted->sole_exit && count == 1 && only_reads(f, loop);
    bool reduces = counted->sole_exit && keeps_memory_apart(&k);
    for (ir_value v = loop + 1; reduces && v <= loop + count; v++)
        marks[v] = v == counted->counter ? 0 : v;
    for (ir_value v = loop + 1 + count; reduces && v < ir_end(f, loop); v++)
        reduces = keeps_reductions(&k, v);
    return reduces || k.found.searches ? k.found : (ir_parallel_loop){0};
}
