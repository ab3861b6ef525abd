/* Bounds each integer by constants, and folds the comparisons and divisions that the bounds decide.
 * That is what makes a dynamic language's negative indices and floor divisions free, and what lets
 * its integers be narrowed.
 *
 * Each sweep follows the code, and learns from the branches and checks that it passes. The bounds
 * of loops' arguments first grow until they hold, and then shrink again. */
#include "translator/intervals.h"

#include "translator/loops.h"
#include "translator/passes.h"
#include "translator/reals.h"

enum {
    PATIENT_GROWTHS = 3, /* of one argument, before it is given up */
    MOST_GROWING_SWEEPS = 16,
    SHRINKING_SWEEPS = 3,
    DEEPEST_CONDITION = 4,
    LONGEST_DRIFT = 200, /* instructions that are searched */
};

/* That many trips would take years. */
static const int64_t most_trips = INT64_C(1) << 56, id_limit = INT64_C(1) << 62;

typedef ir_interval interval;

typedef struct fact {
    ir_value v, arm; /* what was learnt about the value holds until the arm ends */
    interval before;
} fact;

typedef struct analysis {
    const ir_function *f;
    interval *of;   /* by value: where it is defined */
    interval *here; /* by value: where the sweep is */
    interval *fed;  /* by argument: what trips may pass to it */
    uint8_t *growths;
    bool *passes;   /* as for ir_find_passing, or NULL */
    ir_real *reals; /* by value */
    VECTOR(fact) facts;
    bool shrinking, changed;
} analysis;

/* ---- The launch ---- */

static interval of_word(const ir_context *context, uint32_t word) {
    const ir_assumptions *assumed = &context->assumptions;
    if (word < context->kernel->word_count && assumed->fixed && assumed->fixed[word]) {
        uint64_t low = assumed->words[word] & assumed->fixed[word];
        return (interval){(int64_t)low, (int64_t)(low | ~assumed->fixed[word])};
    }
    bool natural = word >= VM_WORD_SIZE && word <= VM_WORD_PASS;
    for (uint32_t i = 0; i < context->kernel->parameter_count; i++) {
        const vm_variable *array = &context->kernel->variables.at[i];
        natural |= word >= vm_extent_word(array, 0) && word < vm_stride_word(array, 0);
    }
    return natural ? (interval){0, INT64_MAX} : ir_anything;
}

static interval of_size(const ir_context *context, uint32_t word) {
    return ir_meet((interval){1, word < VM_WORD_GROUP ? id_limit : VM_MAX_GROUP},
                   of_word(context, word));
}

static interval below_size(const ir_context *context, uint32_t word) {
    return (interval){0, of_size(context, word).high - 1};
}

static interval of_id(const ir_context *context, uint32_t axis) {
    if (axis == IR_LOOP_AXIS)
        return (interval){0, IR_LONGEST_RUN - 1};
    if (context->kernel->features & VM_COOPERATES)
        return below_size(context, VM_WORD_GROUP + axis);
    return ir_interval_combine(KERNEL_OP_ADD, of_word(context, VM_WORD_OFFSET + axis),
                               below_size(context, VM_WORD_SIZE + axis));
}

/* ---- What branches tell ---- */

static void learn(analysis *a, ir_value v, ir_value arm, interval bounds) {
    if (ir_has_interval(ir_type_of(a->f, v).element) && !ir_covers(bounds, a->here[v]) &&
        VECTOR_PUSH(&a->f->context->memory, &a->facts, (fact){v, arm, a->here[v]}))
        a->here[v] = ir_meet(a->here[v], bounds);
}

/* Forgets what was learnt in the arm, or in any later one. */
static void forget(analysis *a, ir_value arm) {
    for (; a->facts.count && VECTOR_LAST(&a->facts).arm >= arm; a->facts.count--)
        a->here[VECTOR_LAST(&a->facts).v] = VECTOR_LAST(&a->facts).before;
}

/* That x + gap <= y, for a gap of 0 or 1. */
static void learn_order(analysis *a, ir_value arm, ir_value x, ir_value y, bool gap) {
    if (a->here[y].high == INT64_MIN || a->here[x].low == INT64_MAX)
        return;
    learn(a, x, arm, (interval){INT64_MIN, a->here[y].high - gap});
    learn(a, y, arm, (interval){a->here[x].low + gap, INT64_MAX});
}

static void learn_condition(analysis *a, ir_value arm, ir_value condition, bool holds, int depth) {
    const ir_instruction *at = ir_at(a->f, condition);
    if (at->op >= IR_NONE || depth == DEEPEST_CONDITION)
        return;
    ir_value x = ir_operand(a->f, condition, 0), y = ir_operand(a->f, condition, at->count - 1);
    if (at->op == KERNEL_OP_NOT) {
        learn_condition(a, arm, x, !holds, depth + 1);
    } else if (at->op == (holds ? KERNEL_OP_AND : KERNEL_OP_OR)) {
        learn_condition(a, arm, x, holds, depth + 1);
        learn_condition(a, arm, y, holds, depth + 1);
    } else if (at->op == KERNEL_OP_LT || at->op == KERNEL_OP_LE) {
        learn_order(a, arm, holds ? x : y, holds ? y : x, (at->op == KERNEL_OP_LT) == holds);
    } else if (at->op == (holds ? KERNEL_OP_NE : KERNEL_OP_EQ) &&
               a->here[x].low >= a->here[y].high) {
        learn_order(a, arm, y, x, true);
    }
}

/* ---- Values ---- */

/* A comparison may have been made above the branch that decides it. */
static interval of_condition(const analysis *a, ir_value v) {
    unsigned op = ir_at(a->f, v)->op;
    if (op != KERNEL_OP_LT && op != KERNEL_OP_LE)
        return a->here[v];
    ir_value x = ir_operand(a->f, v, 0), y = ir_operand(a->f, v, 1);
    return ir_meet(a->here[v], ir_interval_apply(op, ir_type_of(a->f, x).element, KERNEL_BOOL,
                                                 (interval[]){a->here[x], a->here[y]}));
}

static interval of_select(analysis *a, ir_value v) {
    interval operands[3] = {[2] = of_condition(a, ir_operand(a->f, v, 2))};
    for (uint32_t i = 0; i < 2; i++) {
        learn_condition(a, v, ir_operand(a->f, v, 2), i == 0, 0);
        operands[i] = a->here[ir_operand(a->f, v, i)];
        forget(a, v);
    }
    kernel_type type = ir_type_of(a->f, v).element;
    return ir_interval_apply(KERNEL_OP_SELECT, type, type, operands);
}

/* For `x * w + y * (c - w)`, which lies between x * c and y * c while both weights are natural. */
static interval of_mixture(const analysis *a, ir_value v) {
    const ir_function *f = a->f;
    for (uint32_t way = 0; way < 8; way++) {
        ir_value one = ir_operand(f, v, way & 1), other = ir_operand(f, v, !(way & 1));
        if (ir_at(f, one)->op != KERNEL_OP_MUL || ir_at(f, other)->op != KERNEL_OP_MUL)
            break;
        ir_value weight = ir_operand(f, one, way >> 1 & 1), rest = ir_operand(f, other, way >> 2);
        if (ir_at(f, rest)->op == KERNEL_OP_SUB && ir_operand(f, rest, 1) == weight &&
            a->here[weight].low >= 0 && a->here[rest].low >= 0 &&
            a->here[ir_operand(f, rest, 0)].low >= 0)
            return ir_interval_combine(KERNEL_OP_MUL, a->here[ir_operand(f, rest, 0)],
                                       ir_hull(a->here[ir_operand(f, one, !(way >> 1 & 1))],
                                               a->here[ir_operand(f, other, !(way >> 2))]));
    }
    return ir_anything;
}

static interval bound(analysis *a, ir_value v) {
    const ir_context *context = a->f->context;
    const ir_instruction *at = ir_at(a->f, v);
    interval operands[3] = {{0}}, whole = ir_interval_of_type(at->type.element);
    bool computed = at->op < IR_NONE || (at->op == IR_CONST && at->immediate <= INT64_MAX);
    if (!ir_has_interval(at->type.element) && !(at->type.element == KERNEL_U64 && computed))
        return whole;
    for (uint32_t i = 0; i < at->count && i < COUNT_OF(operands); i++)
        operands[i] = a->here[ir_operand(a->f, v, i)];
    uint32_t number = (uint32_t)at->immediate;
    switch (at->op) {
    case IR_CONST: return ir_exactly(vm_extend(at->type.element, at->immediate));
    case IR_WORD: {
        bool is_size = number >= VM_WORD_SIZE && number < VM_WORD_PASS;
        interval word = (is_size ? of_size : of_word)(context, number);
        return ir_covers(whole, word) ? word : whole;
    }
    case IR_ID: return of_id(context, number);
    case IR_GROUP:
        return (interval){0, below_size(context, VM_WORD_SIZE + number).high /
                                 of_size(context, VM_WORD_GROUP + number).low};
    case IR_SPREAD: return (interval){1, IR_LONGEST_RUN};
    case IR_TRUNCATE: return (interval){-IR_SMALL_FLOAT, IR_SMALL_FLOAT};
    case IR_CHECK:
    case IR_PROVEN: /* a slice's extent may have wrapped */
        return operands[1].low < 0 ? operands[0]
                                   : ir_meet(operands[0], (interval){0, operands[1].high - 1});
    case IR_ARGUMENT: return ir_hull(a->of[v], a->fed[v]);
    case IR_RESULT: return a->of[v]; /* from the breaks before it */
    case KERNEL_OP_SELECT: return of_select(a, v);
    case KERNEL_OP_ADD: {
        interval sum = ir_interval_apply(at->op, at->type.element, at->type.element, operands);
        return at->type.element == KERNEL_I64 ? ir_meet(sum, of_mixture(a, v)) : sum;
    }
    default:
        return at->op < IR_NONE
                   ? ir_interval_apply(at->op, ir_type_of(a->f, ir_operand(a->f, v, 0)).element,
                                       at->type.element, operands)
                   : whole;
    }
}

/* ---- Loops ---- */

/* What has been added to an argument to give `v`; anything, if that is not how it was made. */
static interval drift(const analysis *a, ir_value argument, ir_value v, int *budget) {
    unsigned op = ir_at(a->f, v)->op;
    if (v == argument)
        return ir_exactly(0);
    if (v < argument || --*budget < 0 ||
        (op != KERNEL_OP_ADD && op != KERNEL_OP_SUB && op != KERNEL_OP_SELECT))
        return ir_anything;
    ir_value x = ir_operand(a->f, v, 0), y = ir_operand(a->f, v, 1);
    interval first = drift(a, argument, x, budget);
    if (op == KERNEL_OP_SELECT)
        return ir_hull(first, drift(a, argument, y, budget));
    if (op == KERNEL_OP_ADD && ir_covers(first, ir_anything))
        return ir_interval_combine(op, drift(a, argument, y, budget), a->of[x]);
    return ir_interval_combine(op, first, a->of[y]);
}

static interval step_of(const analysis *a, ir_value argument) {
    return drift(a, argument, ir_next_of(a->f, argument), &(int){LONGEST_DRIFT});
}

/* Where an argument may get to in that many trips; anything, if it may wrap. */
static interval reach(const analysis *a, ir_value argument, interval step, int64_t trips) {
    interval moved = ir_interval_combine(KERNEL_OP_MUL, step, (interval){0, trips});
    moved = ir_interval_combine(KERNEL_OP_ADD, a->of[ir_first_of(a->f, argument)], moved);
    return ir_covers(ir_interval_of_type(ir_type_of(a->f, argument).element), moved) ? moved
                                                                                     : ir_anything;
}

/* How often a loop can repeat, going by the arguments that always grow. */
static int64_t most_repeats(const analysis *a, ir_value loop) {
    int64_t repeats = most_trips;
    for (ir_value v = loop + 1; ir_at(a->f, v)->op == IR_ARGUMENT; v++) {
        interval step = step_of(a, v), whole = ir_interval_of_type(ir_type_of(a->f, v).element);
        interval way = ir_interval_combine(KERNEL_OP_SUB, a->here[ir_next_of(a->f, v)],
                                           a->of[ir_first_of(a->f, v)]);
        if (step.low > 0 && a->here[v].high <= whole.high - step.high)
            repeats = least(repeats, greatest(way.high, 0) / step.low);
    }
    return repeats;
}

/* A counter is not worth following trip by trip. */
static void grow(analysis *a, ir_value v, interval next, interval limits) {
    a->fed[v] = ir_hull(a->fed[v], next);
    if (ir_covers(a->of[v], next))
        return;
    bool counts = !ir_covers(step_of(a, v), ir_anything);
    if (counts || ++a->growths[v] > PATIENT_GROWTHS)
        next = (interval){next.low < a->of[v].low ? limits.low : next.low,
                          next.high > a->of[v].high ? limits.high : next.high};
    a->fed[v] = ir_meet(ir_hull(a->fed[v], next), ir_interval_of_type(ir_type_of(a->f, v).element));
    a->changed = true;
}

static void follow_repeat(analysis *a, ir_value loop) {
    int64_t repeats = most_repeats(a, loop);
    for (ir_value v = loop + 1; ir_at(a->f, v)->op == IR_ARGUMENT; v++) {
        if (!ir_has_interval(ir_type_of(a->f, v).element))
            continue;
        interval step = step_of(a, v);
        interval next = ir_meet(a->here[ir_next_of(a->f, v)], reach(a, v, step, repeats));
        if (!a->shrinking) {
            grow(a, v, next, reach(a, v, step, most_trips));
        } else if (!ir_covers(next, a->fed[v])) {
            a->fed[v] = ir_meet(next, a->fed[v]);
            a->changed = true;
        }
    }
}

/* ---- Sweeps ---- */

static void pass_on(analysis *a, ir_value v) {
    for (uint32_t i = ir_first_passed(a->f, v); i < ir_at(a->f, v)->count; i++) {
        interval *received = &a->of[ir_receiver(a->f, v, i)];
        *received = ir_hull(*received, a->here[ir_operand(a->f, v, i)]);
    }
}

/* On a device, a group goes on after one of its items has failed a check. So there, no proof may
 * owe anything to one. */
static void follow_check(analysis *a, ir_value v) {
    const ir_instruction *at = ir_at(a->f, v);
    ir_value tested = ir_operand(a->f, v, 0);
    if (a->passes) {
        interval value = a->here[tested];
        a->passes[v] = at->op == IR_CHECK
                           ? value.low >= 0 && value.high < a->here[ir_operand(a->f, v, 1)].low
                           : value.low > 0;
        if (a->f->context->kernel->features & VM_COOPERATES)
            return;
    }
    if (at->op == IR_CHECK)
        learn(a, tested, at->arm, a->of[v]);
    else
        learn_condition(a, at->arm, tested, true, 0);
}

static void visit(analysis *a, ir_value v) {
    const ir_instruction *at = ir_at(a->f, v);
    ir_value first = at->count ? ir_operand(a->f, v, 0) : 0;
    a->here[v] = a->of[v] = bound(a, v);
    if (vm_is_float(at->type.element))
        a->reals[v] = ir_bound_real(a->f, v, a->reals, a->here);
    else if (at->op < IR_NONE && a->reals[first].known)
        a->here[v] = a->of[v] = ir_bound_by_reals(a->f, v, a->reals);
    switch (at->op) {
    case IR_IF: learn_condition(a, v, first, true, 0); break;
    case IR_ELSE:
        forget(a, (ir_value)at->immediate);
        learn_condition(a, v, ir_operand(a->f, (ir_value)at->immediate, 0), false, 0);
        break;
    case IR_END: forget(a, (ir_value)at->immediate); break;
    case IR_LOOP:
    case IR_BREAK: pass_on(a, v); break;
    case IR_BREAK_IF:
        learn_condition(a, v, first, true, 0);
        pass_on(a, v);
        forget(a, v);
        learn_condition(a, at->arm, first, false, 0);
        break;
    case IR_REPEAT: follow_repeat(a, ir_target(a->f, v)); break;
    case IR_ASSUME:
    case IR_ASSERT:
    case IR_CHECK: follow_check(a, v); break;
    default: break;
    }
}

/* Gives whether the bounds of any argument have changed. */
static bool sweep(analysis *a) {
    a->changed = false;
    a->facts.count = 0;
    for (ir_value v = 1; v < a->f->code.count; v++)
        a->of[v] = ir_nothing;
    for (ir_value v = 1; v < a->f->code.count; v++)
        visit(a, v);
    return a->changed;
}

static void feed_all(analysis *a, bool anything) {
    for (ir_value v = 1; v < a->f->code.count; v++)
        a->fed[v] = anything ? ir_interval_of_type(ir_type_of(a->f, v).element) : ir_nothing;
}

const interval *ir_find_passing(const ir_function *f, bool *passes) {
    arena *memory = &f->context->memory;
    analysis a = {.f = f,
                  .of = ARENA_NEW(memory, interval, f->code.count),
                  .here = ARENA_NEW(memory, interval, f->code.count),
                  .fed = ARENA_NEW(memory, interval, f->code.count),
                  .growths = ARENA_NEW(memory, uint8_t, f->code.count),
                  .reals = ARENA_NEW(memory, ir_real, f->code.count)};
    if (memory->failed)
        return NULL;
    a.passes = passes;
    feed_all(&a, false);
    int sweeps = 0;
    while (sweep(&a) && ++sweeps < MOST_GROWING_SWEEPS)
        continue;
    if (a.changed)
        feed_all(&a, true);
    a.shrinking = true;
    for (int i = 0; sweeps && i < SHRINKING_SWEEPS && sweep(&a); i++)
        continue;
    return a.of;
}

const interval *ir_find_intervals(const ir_function *f) {
    return ir_find_passing(f, NULL);
}

/* For a small power of two, or else 0. A larger one stays, since the JIT knows that its results are
 * mostly linear. */
static ir_value divide_by_shifting(ir_rewrite *r, const interval *of, ir_value v) {
    unsigned op = ir_at(r->from, v)->op;
    if ((op != KERNEL_OP_DIV && op != KERNEL_OP_REM) ||
        ir_type_of(r->from, v).element != KERNEL_I64)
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
        /* An argument or a result must keep its place, however well it is known. */
        bool decided = ir_type_of(from, v).element == KERNEL_BOOL && of[v].low == of[v].high &&
                       ir_class_of(ir_at(from, v)->op) == IR_CLASS_PURE;
        r.map[v] = decided ? ir_bool(to, of[v].low) : divide_by_shifting(&r, of, v);
        if (!r.map[v])
            ir_copy(&r, v);
    }
}
