/* Bounds each i64 by constants, and folds the comparisons and divisions that the bounds decide.
 * That is what makes a dynamic language's negative indices and floor divisions free for ids and
 * counters.
 *
 * One forward sweep is enough, since the only arguments that get bounds are loop counters. */
#include "translator/intervals.h"

#include "support/integer.h"
#include "translator/passes.h"

/* A counter with such a step would take years to get this far. */
enum { LONGEST_STEP = 16 };
static const int64_t counter_reach = INT64_C(1) << 60, id_limit = INT64_C(1) << 62;

typedef ir_interval interval;

static const interval anything = {INT64_MIN, INT64_MAX}, nothing = {INT64_MAX, INT64_MIN};

static interval hull(interval a, interval b) {
    return (interval){least(a.low, b.low), a.high > b.high ? a.high : b.high};
}

/* For an operation whose extremes are at the corners, unless one of them wraps. */
static interval over_corners(kernel_op op, interval a, interval b) {
    interval result = nothing;
    for (int corner = 0; corner < 4; corner++) {
        int64_t x = corner & 1 ? a.high : a.low, y = corner & 2 ? b.high : b.low, value = 0;
        bool wraps = op == KERNEL_OP_ADD   ? __builtin_add_overflow(x, y, &value)
                     : op == KERNEL_OP_SUB ? __builtin_sub_overflow(x, y, &value)
                     : op == KERNEL_OP_MUL ? __builtin_mul_overflow(x, y, &value)
                                           : false;
        if (wraps)
            return anything;
        if (op == KERNEL_OP_MIN || op == KERNEL_OP_MAX)
            value = (x < y) == (op == KERNEL_OP_MIN) ? x : y;
        result = hull(result, (interval){value, value});
    }
    return result;
}

static interval of_type(kernel_type type) {
    if (type == KERNEL_BOOL)
        return (interval){0, 1};
    if (!vm_is_integer(type) || kernel_type_size(type) == sizeof(int64_t))
        return anything;
    int64_t count = INT64_C(1) << 8 * kernel_type_size(type);
    return vm_is_signed(type) ? (interval){-count / 2, count / 2 - 1} : (interval){0, count - 1};
}

static int64_t longest_axis(const ir_context *context) {
    return context->assumptions.short_axes ? IR_SHORT_AXIS : id_limit;
}

static interval of_word(const ir_context *context, uint32_t word) {
    if (word >= VM_WORD_SIZE && word < VM_WORD_GROUP)
        return (interval){1, longest_axis(context)};
    if (word >= VM_WORD_GROUP && word < VM_WORD_PASS)
        return (interval){1, VM_MAX_GROUP};
    bool natural = word == VM_WORD_PASS;
    for (uint32_t i = 0; i < context->kernel->parameter_count; i++) {
        const vm_variable *array = &context->kernel->variables.at[i];
        natural |= word >= vm_extent_word(array, 0) && word < vm_stride_word(array, 0);
    }
    return natural ? (interval){0, INT64_MAX} : anything;
}

static interval of_id(const ir_context *context, uint32_t axis) {
    const ir_assumptions *assumed = &context->assumptions;
    bool grouped = context->kernel->features & VM_COOPERATES;
    uint32_t word = (grouped ? VM_WORD_GROUP : VM_WORD_OFFSET) + axis;
    bool known = assumed->known && assumed->known[word];
    if (grouped)
        return (interval){0, (known ? (int64_t)assumed->words[word] : VM_MAX_GROUP) - 1};
    int64_t first = known ? (int64_t)assumed->words[word] : 0;
    return known ? over_corners(KERNEL_OP_ADD, (interval){first, first},
                                (interval){0, longest_axis(context) - 1})
                 : anything;
}

static interval of_argument(const ir_function *f, const interval *of, ir_value v) {
    ir_value loop = ir_parent(f, v), repeat = ir_end(f, loop) - 1;
    uint32_t position = (uint32_t)ir_at(f, v)->immediate;
    ir_value next = ir_at(f, repeat)->op == IR_REPEAT ? ir_operand(f, repeat, position) : 0;
    if (ir_at(f, next)->op != KERNEL_OP_ADD || ir_operand(f, next, 0) != v)
        return anything;
    const ir_instruction *step = ir_at(f, ir_operand(f, next, 1));
    return step->op == IR_CONST && step->immediate <= LONGEST_STEP
               ? over_corners(KERNEL_OP_ADD, of[ir_operand(f, loop, position)],
                              (interval){0, counter_reach})
               : anything;
}

static interval of_operation(const ir_function *f, const interval *of, ir_value v) {
    const ir_instruction *at = ir_at(f, v);
    interval a = of[ir_operand(f, v, 0)], b = at->count > 1 ? of[ir_operand(f, v, 1)] : anything;
    bool natural = a.low >= 0 && b.low >= 0;
    switch (at->op) {
    case KERNEL_OP_ADD:
    case KERNEL_OP_SUB:
    case KERNEL_OP_MUL:
    case KERNEL_OP_MIN:
    case KERNEL_OP_MAX: return over_corners(at->op, a, b);
    case KERNEL_OP_SELECT: {
        interval condition = of[ir_operand(f, v, 2)];
        return condition.low ? a : condition.high ? hull(a, b) : b;
    }
    case KERNEL_OP_NEG: return over_corners(KERNEL_OP_SUB, (interval){0, 0}, a);
    case KERNEL_OP_ABS: return hull(a, over_corners(KERNEL_OP_SUB, (interval){0, 0}, a));
    case KERNEL_OP_SHL:
        return b.low >= 0 && b.high < 62
                   ? over_corners(KERNEL_OP_MUL, a,
                                  (interval){INT64_C(1) << b.low, INT64_C(1) << b.high})
                   : anything;
    case KERNEL_OP_OR:
    case KERNEL_OP_XOR:
        return natural ? (interval){0, INT64_MAX >> (__builtin_clzll(a.high | b.high | 1) - 1)}
                       : anything;
    case KERNEL_OP_CONVERT: return of_type(ir_type_of(f, ir_operand(f, v, 0)).element);
    case KERNEL_OP_DIV:
        return b.low > 0 ? hull((interval){0, 0}, (interval){a.low / b.low, a.high / b.low})
               : natural ? (interval){0, a.high}
                         : anything;
    case KERNEL_OP_REM: return b.low >= 0 ? (interval){a.low < 0 ? -b.high : 0, b.high} : anything;
    case KERNEL_OP_SHR:
        return b.low == b.high ? (interval){a.low >> (b.low & 63), a.high >> (b.low & 63)}
                               : hull(a, (interval){0, 0});
    case KERNEL_OP_AND:
        return a.low >= 0 ? (interval){0, a.high} : b.low >= 0 ? (interval){0, b.high} : anything;
    default: return anything;
    }
}

/* A bool is bounded too, which decides it if the two bounds meet. */
static interval of_test(const ir_function *f, const interval *of, ir_value v) {
    const ir_instruction *at = ir_at(f, v);
    if (at->op == IR_CONST)
        return (interval){(int64_t)at->immediate, (int64_t)at->immediate};
    if (at->op >= IR_NONE || at->count != 2)
        return of_type(KERNEL_BOOL);
    interval a = of[ir_operand(f, v, 0)], b = of[ir_operand(f, v, 1)];
    bool apart = a.high < b.low || b.high < a.low;
    switch (at->op) {
    case KERNEL_OP_LT: return (interval){a.high < b.low, a.low < b.high};
    case KERNEL_OP_LE: return (interval){a.high <= b.low, a.low <= b.high};
    case KERNEL_OP_EQ: return (interval){0, !apart};
    case KERNEL_OP_NE: return (interval){apart, 1};
    case KERNEL_OP_AND: return (interval){a.low & b.low, a.high & b.high};
    case KERNEL_OP_OR: return (interval){a.low | b.low, a.high | b.high};
    default: return of_type(KERNEL_BOOL);
    }
}

static interval bound(const ir_function *f, const interval *of, ir_value v) {
    const ir_instruction *at = ir_at(f, v);
    if (at->type.element == KERNEL_BOOL)
        return of_test(f, of, v);
    if (at->type.element != KERNEL_I64)
        return anything;
    switch (at->op) {
    case IR_CONST: return (interval){(int64_t)at->immediate, (int64_t)at->immediate};
    case IR_WORD: return of_word(f->context, (uint32_t)at->immediate);
    case IR_ID: return of_id(f->context, (uint32_t)at->immediate);
    case IR_GROUP: return (interval){0, longest_axis(f->context) - 1};
    case IR_ARGUMENT: return of_argument(f, of, v);
    case IR_RESULT: return of[v]; /* from the breaks before it */
    default: return at->op < IR_NONE ? of_operation(f, of, v) : anything;
    }
}

const ir_interval *ir_find_intervals(const ir_function *f) {
    interval *of = ARENA_NEW(&f->context->memory, interval, f->code.count);
    for (ir_value v = 0; of && v < f->code.count; v++)
        of[v] = nothing;
    for (ir_value v = 1; of && v < f->code.count; v++) {
        of[v] = bound(f, of, v);
        for (uint32_t i = 0; i < ir_at(f, v)->count; i++) {
            ir_value receiver = ir_receiver(f, v, i);
            if (ir_at(f, receiver)->op == IR_RESULT)
                of[receiver] = hull(of[receiver], of[ir_operand(f, v, i)]);
        }
    }
    return of;
}

/* For a small power of two, or else 0. A larger one stays, since the JIT knows that its results are
 * mostly linear. */
static ir_value divide_by_shifting(ir_rewrite *r, const interval *of, ir_value v) {
    unsigned op = ir_at(r->from, v)->op;
    if (op != KERNEL_OP_DIV && op != KERNEL_OP_REM)
        return 0;
    interval a = of[ir_operand(r->from, v, 0)], b = of[ir_operand(r->from, v, 1)];
    if (a.low < 0 || b.low != b.high || b.low <= 0 || b.low & (b.low - 1) ||
        b.low >= IR_SMALLEST_DIVISOR)
        return 0;
    return op == KERNEL_OP_DIV
               ? ir_binary(r->to, KERNEL_OP_SHR, ir_mapped(r, v, 0),
                           ir_i64(r->to, __builtin_ctzll(b.low)))
               : ir_binary(r->to, KERNEL_OP_AND, ir_mapped(r, v, 0), ir_i64(r->to, b.low - 1));
}

void ir_apply_intervals(const ir_function *from, ir_function *to) {
    const interval *of = ir_find_intervals(from);
    ir_rewrite r;
    if (!ir_rewrite_begin(&r, from, to))
        return;
    for (ir_value v = 1; v < from->code.count; v++) {
        bool decided = ir_type_of(from, v).element == KERNEL_BOOL && of[v].low == of[v].high;
        r.map[v] = decided ? ir_bool(to, of[v].low) : divide_by_shifting(&r, of, v);
        if (!r.map[v])
            ir_copy(&r, v);
    }
}
