/* Interval arithmetic whose ends are values. No end may wrap, so any that might be large is first
 * required to be modest. */
#include "translator/bounds.h"

#include "translator/loops.h"

enum { DEEPEST_BOUND = 48 };

static const ir_interval modest = {INT32_MIN, INT32_MAX};

/* The bounds being made. */
typedef struct maker {
    ir_function *f;
    ir_value needs;
} maker;

static ir_bound constant(maker *m, int64_t number) {
    return (ir_bound){ir_i64(m->f, number), ir_exactly(number)};
}

static void need_order(maker *m, ir_value a, ir_value b) {
    m->needs = ir_binary(m->f, KERNEL_OP_AND, m->needs, ir_binary(m->f, KERNEL_OP_LE, a, b));
}

static ir_bound confine(maker *m, ir_bound b, ir_interval limits) {
    if (b.range.low < limits.low)
        need_order(m, ir_i64(m->f, limits.low), b.value);
    if (b.range.high > limits.high)
        need_order(m, b.value, ir_i64(m->f, limits.high));
    return (ir_bound){b.value, ir_meet(limits, b.range)};
}

static ir_bound combine(maker *m, kernel_op op, ir_bound a, ir_bound b) {
    ir_interval ranges[] = {a.range, b.range};
    if (op != KERNEL_OP_MIN && op != KERNEL_OP_MAX &&
        ir_covers(ir_interval_apply(op, KERNEL_I64, KERNEL_I64, ranges), ir_anything)) {
        ranges[0] = confine(m, a, modest).range;
        ranges[1] = confine(m, b, modest).range;
    }
    if ((op == KERNEL_OP_MIN || op == KERNEL_OP_MAX) &&
        (a.range.high <= b.range.low || b.range.high <= a.range.low))
        return (a.range.high <= b.range.low) == (op == KERNEL_OP_MIN) ? a : b;
    return (ir_bound){ir_binary(m->f, op, a.value, b.value),
                      ir_interval_apply(op, KERNEL_I64, KERNEL_I64, ranges)};
}

static ir_bounds between(ir_bound low, ir_bound high) {
    return (ir_bounds){.low = low, .high = high};
}

static ir_bounds within(maker *m, ir_interval range) {
    return between(constant(m, range.low), constant(m, range.high));
}

static ir_interval range_of(const ir_bounds *b) {
    return (ir_interval){b->low.range.low, b->high.range.high};
}

static ir_bounds exactly(maker *m, ir_value v, ir_interval range) {
    ir_bounds result = within(m, ir_anything);
    if (ir_has_interval(ir_type_of(m->f, v).element))
        result.low = result.high = (ir_bound){ir_convert(m->f, v, KERNEL_I64), range};
    result.exact = v;
    return result;
}

/* For an operation that rises or falls with `a`, while `b` stays as it is. */
static ir_bounds scale(maker *m, kernel_op op, const ir_bounds *a, ir_bound b) {
    bool falls = op == KERNEL_OP_MUL && b.range.high < 0;
    if (!falls)
        b = confine(m, b, (ir_interval){op == KERNEL_OP_DIV, INT64_MAX});
    ir_bound low = combine(m, op, a->low, b), high = combine(m, op, a->high, b);
    return falls ? between(high, low) : between(low, high);
}

/* As if the operation were on i64. False if its ends do not follow from those of its operands. */
static bool follow(maker *m, kernel_op op, int64_t width, const ir_bounds *operands,
                   ir_bounds *result) {
    const ir_bounds *a = &operands[0], *b = &operands[1];
    bool short_shift = b->exact && b->low.range.low >= 0 && b->low.range.high < least(width, 31);
    if (op == KERNEL_OP_ADD || op == KERNEL_OP_MIN || op == KERNEL_OP_MAX)
        *result = between(combine(m, op, a->low, b->low), combine(m, op, a->high, b->high));
    else if (op == KERNEL_OP_SUB)
        *result = between(combine(m, op, a->low, b->high), combine(m, op, a->high, b->low));
    else if (op == KERNEL_OP_SELECT)
        *result = between(combine(m, KERNEL_OP_MIN, a->low, b->low),
                          combine(m, KERNEL_OP_MAX, a->high, b->high));
    else if (op == KERNEL_OP_CONVERT)
        *result = between(a->low, a->high);
    else if (op == KERNEL_OP_MUL && a->exact)
        *result = scale(m, op, b, a->low);
    else if (op == KERNEL_OP_MUL || op == KERNEL_OP_DIV   ? b->exact != 0
             : op == KERNEL_OP_SHL || op == KERNEL_OP_SHR ? short_shift
                                                          : false)
        *result = scale(m, op, a, b->low);
    else if (op == KERNEL_OP_REM && b->exact && a->low.range.low >= 0)
        *result = between(constant(m, 0),
                          combine(m, KERNEL_OP_SUB, confine(m, b->low, (ir_interval){1, INT64_MAX}),
                                  constant(m, 1)));
    else if (op == KERNEL_OP_AND && (a->exact || b->exact))
        *result = between(constant(m, 0),
                          confine(m, (b->exact ? b : a)->low, (ir_interval){0, INT64_MAX}));
    else
        return false;
    return true;
}

static ir_bounds find(ir_bounder *b, ir_value place, ir_value v, int depth);

static ir_bounds operand_bounds(ir_bounder *b, maker *m, ir_value place, ir_value v, int depth) {
    ir_bounds found = find(b, place, v, depth + 1);
    m->needs = ir_binary(m->f, KERNEL_OP_AND, m->needs, found.needs);
    return found;
}

static ir_bounds of_operation(ir_bounder *b, maker *m, ir_value place, ir_value v, int depth) {
    const ir_function *from = b->rewrite->from;
    const ir_instruction *at = ir_at(from, v);
    kernel_type type = at->type.element, source = ir_type_of(from, ir_operand(from, v, 0)).element;
    ir_bounds operands[3] = {0}, result;
    ir_value exact[3] = {0};
    ir_interval ranges[3] = {{0}}, any[3] = {{0}}, whole = ir_interval_of_type(type);
    bool all_exact = true;
    for (uint32_t i = 0; i < at->count; i++) {
        operands[i] = find(b, place, ir_operand(from, v, i), depth + 1);
        ranges[i] = range_of(&operands[i]);
        any[i] = ir_interval_of_type(ir_type_of(from, ir_operand(from, v, i)).element);
        exact[i] = operands[i].exact;
        all_exact &= exact[i] != 0;
    }
    if (all_exact)
        return exactly(m, ir_apply(m->f, at->op, type, exact),
                       ir_interval_apply(at->op, source, type, ranges));
    if (!vm_is_integer(type) || !ir_has_interval(type) || !ir_has_interval(source))
        return within(m, ir_interval_apply(at->op, source, type, any));

    /* A side that is out of reach is better left unbounded: a clamp may yet make up for it. */
    maker attempt = {m->f, ir_bool(m->f, true)};
    for (uint32_t i = 0; i < at->count && i < 2; i++)
        attempt.needs = ir_binary(m->f, KERNEL_OP_AND, attempt.needs, operands[i].needs);
    if (follow(&attempt, at->op, 8 * (int64_t)kernel_type_size(type), operands, &result))
        result =
            between(confine(&attempt, result.low, whole), confine(&attempt, result.high, whole));
    else
        result = within(m, ir_interval_apply(at->op, source, type,
                                             (ir_interval[]){ranges[0], ranges[1], any[2]}));
    if (ir_equals(m->f, attempt.needs, false))
        return within(m, ir_interval_apply(at->op, source, type, any));
    m->needs = attempt.needs;
    return result;
}

static ir_bounds of_counter(ir_bounder *b, maker *m, ir_value place, const ir_counted *loop,
                            int depth) {
    ir_bounds start = operand_bounds(b, m, place, loop->start, depth);
    ir_bounds limit = operand_bounds(b, m, place, loop->limit, depth);
    bool up = loop->step > 0;
    ir_bound last = combine(m, KERNEL_OP_ADD, up ? limit.high : limit.low,
                            constant(m, loop->inclusive ? 0
                                        : up            ? -1
                                                        : 1));
    confine(m, combine(m, KERNEL_OP_ADD, last, constant(m, loop->step)),
            ir_interval_of_type(ir_type_of(b->rewrite->from, loop->counter).element));
    return up ? between(start.low, last) : between(last, start.high);
}

static ir_bounds make(ir_bounder *b, maker *m, ir_value place, ir_value v, int depth) {
    const ir_function *from = b->rewrite->from;
    const ir_instruction *at = ir_at(from, v);
    if (v < place)
        return exactly(m, b->rewrite->map[v], b->intervals[v]);
    if (at->op == IR_CONST || at->op == IR_WORD || at->op == IR_ID)
        return exactly(m, ir_emit(m->f, at->op, at->type, at->immediate, 0, NULL), b->intervals[v]);
    bool is_deep = depth == DEEPEST_BOUND;
    if (at->op < IR_NONE && !ir_is_math(from, v) && !is_deep)
        return of_operation(b, m, place, v, depth);
    if (at->op == IR_ARGUMENT && ir_has_interval(at->type.element) && !is_deep) {
        ir_counted loop = ir_count_loop(from, ir_parent(from, v));
        if (loop.counter == v)
            return of_counter(b, m, place, &loop, depth);
    }
    /* All but an argument may be moved above the branches that its interval owes something to. */
    bool stays = at->op == IR_ARGUMENT;
    return within(m, stays ? b->intervals[v] : ir_interval_of_type(at->type.element));
}

static ir_bounds find(ir_bounder *b, ir_value place, ir_value v, int depth) {
    if (b->made[v].place != place) {
        maker m = {b->rewrite->to, ir_bool(b->rewrite->to, true)};
        b->made[v] = make(b, &m, place, v, depth);
        b->made[v].needs = m.needs;
        b->made[v].place = place;
    }
    return b->made[v];
}

ir_bounds ir_bounds_of(ir_bounder *b, ir_value place, ir_value v) {
    return find(b, place, v, 0);
}

bool ir_bounder_begin(ir_bounder *b, ir_rewrite *r) {
    *b = (ir_bounder){r, ir_find_intervals(r->from),
                      ARENA_NEW(&r->to->context->memory, ir_bounds, r->from->code.count)};
    return !ir_failed(r->to->context);
}
