/* Simplifies control flow: an argument or result that is always one value becomes that value, a
 * block that is only ever left at its end dissolves, and an `if` that only computes a little and
 * jumps becomes selects and conditional breaks. */
#include "translator/passes.h"

enum { MOST_SPECULATED = 16, LOAD_COST = 4 };

static const ir_value several = UINT32_MAX;

typedef struct simplifier {
    ir_rewrite rewrite;
    ir_value *source; /* by argument or result: the one value passed to it, or `several` */
    uint32_t *breaks; /* by region */
} simplifier;

static bool is_same(const ir_function *f, ir_value a, ir_value b) {
    return a == b || (ir_is_const(f, a) && ir_equals(f, b, ir_at(f, a)->immediate));
}

/* The source can stand in only if it is in scope where the receiver is. */
static bool is_trivial(const simplifier *s, ir_value receiver) {
    const ir_function *f = s->rewrite.from;
    ir_value source = s->source[receiver];
    ir_value marker = receiver - 1 - (ir_value)ir_at(f, receiver)->immediate;
    ir_value region =
        ir_at(f, marker)->op == IR_END ? (ir_value)ir_at(f, marker)->immediate : marker;
    return source != several && (source < region || ir_is_const(f, source));
}

static void note_passed(simplifier *s, ir_value receiver, ir_value value) {
    if (ir_at(s->rewrite.from, value)->op == IR_RESULT && s->rewrite.dropped[value])
        value = s->source[value];
    ir_value *source = &s->source[receiver];
    if (!*source)
        *source = value;
    else if (value != receiver && (*source == several || !is_same(s->rewrite.from, *source, value)))
        *source = several;
    s->rewrite.dropped[receiver] = is_trivial(s, receiver);
}

static void survey(simplifier *s) {
    const ir_function *f = s->rewrite.from;
    for (ir_value v = 1; v < f->code.count; v++) {
        const ir_instruction *at = ir_at(f, v);
        if (at->op == IR_BREAK || at->op == IR_BREAK_IF)
            s->breaks[ir_target(f, v)]++;
        for (uint32_t i = 0; i < at->count; i++)
            if (ir_receiver(f, v, i))
                note_passed(s, ir_receiver(f, v, i), ir_operand(f, v, i));
    }
}

/* Makes the values of a region's last break its results, in place of the break. */
static void forward_results(ir_rewrite *r, ir_value jump) {
    for (uint32_t i = 0; i < ir_at(r->from, jump)->count; i++)
        r->map[ir_receiver(r->from, jump, i)] = ir_mapped(r, jump, i);
}

/* The last instruction that belongs to a region: its END or its last RESULT. */
static ir_value last_of(const ir_function *f, ir_value region) {
    return ir_end(f, region) + ir_receiver_count(f, ir_end(f, region));
}

static bool dissolves(const simplifier *s, ir_value region) {
    const ir_function *f = s->rewrite.from;
    if (ir_at(f, region)->op != IR_BLOCK)
        return false;
    ir_value last = ir_end(f, region) - 1;
    return s->breaks[region] == (ir_at(f, last)->op == IR_BREAK && ir_target(f, last) == region);
}

/* A load has no checks of its own, so here it is safe unless the arm has some. */
static bool may_speculate(const ir_function *f, ir_value v) {
    return ir_is_cheap(f, v) || (ir_at(f, v)->op == IR_LOAD &&
                                 ir_reads_constant_memory(f, IR_LOAD, ir_operand(f, v, 0)));
}

/* The break that ends an arm of nothing but a few cheap instructions, or 0. */
static ir_value light_arm(const ir_function *f, ir_value arm) {
    ir_value v = arm + 1;
    for (int cost = 0; may_speculate(f, v) && cost <= MOST_SPECULATED; v++)
        cost += ir_at(f, v)->op == IR_LOAD ? LOAD_COST : !ir_is_const(f, v);
    return ir_at(f, v)->op == IR_BREAK ? v : 0;
}

static void copy_as_conditional(ir_rewrite *r, ir_value jump, ir_value condition) {
    uint32_t count = 0;
    r->scratch[count++] = condition;
    for (uint32_t i = 0; i < ir_at(r->from, jump)->count; i++)
        if (!r->dropped[ir_receiver(r->from, jump, i)])
            r->scratch[count++] = ir_mapped(r, jump, i);
    ir_emit(r->to, IR_BREAK_IF, IR_VOID, r->map[ir_target(r->from, jump)], count, r->scratch);
}

static bool flatten(ir_rewrite *r, ir_value region) {
    const ir_function *f = r->from;
    ir_value first = light_arm(f, region), second = first ? light_arm(f, first + 1) : 0;
    if (!second || (ir_at(f, region)->flags & IR_RARE && ir_target(f, first) != region))
        return false;
    for (ir_value v = region + 1; v < second; v++)
        if (may_speculate(f, v))
            ir_copy(r, v);
    ir_value condition = ir_mapped(r, region, 0);
    bool first_stays = ir_target(f, first) == region, second_stays = ir_target(f, second) == region;
    if (first_stays && second_stays) {
        for (uint32_t i = 0; i < ir_at(f, first)->count; i++)
            r->map[ir_receiver(f, first, i)] =
                ir_select(r->to, ir_mapped(r, first, i), ir_mapped(r, second, i), condition);
    } else if (first_stays) {
        copy_as_conditional(r, second, ir_unary(r->to, KERNEL_OP_NOT, condition));
        forward_results(r, first);
    } else {
        copy_as_conditional(r, first, condition);
        (second_stays ? forward_results : ir_copy)(r, second);
    }
    return true;
}

/* Gives the last instruction that it has dealt with. */
static ir_value simplify(simplifier *s, ir_value v) {
    ir_rewrite *r = &s->rewrite;
    const ir_function *f = r->from;
    const ir_instruction *old = ir_at(f, v);
    if ((old->op == IR_IF && flatten(r, v)) ||
        (old->op == IR_PHASE && ir_at(f, v + 1)->op == IR_BREAK))
        return last_of(f, v);
    if (old->op == IR_END && dissolves(s, (ir_value)old->immediate))
        return last_of(f, (ir_value)old->immediate);
    if (old->op == IR_BREAK && dissolves(s, ir_target(f, v)))
        forward_results(r, v);
    else if (!r->dropped[v] && !dissolves(s, v))
        ir_copy(r, v);
    return v;
}

/* Stands in for the dropped arguments or results after a LOOP or END, once the rest are emitted. */
static void replace_dropped(simplifier *s, ir_value last) {
    ir_rewrite *r = &s->rewrite;
    for (ir_value v = last - (ir_value)ir_at(r->from, last)->immediate; v <= last; v++) {
        if (!r->dropped[v])
            continue;
        const ir_instruction *source = ir_at(r->from, s->source[v]);
        r->map[v] = source->op == IR_CONST ? ir_const(r->to, source->type, source->immediate)
                                           : r->map[s->source[v]];
    }
}

void ir_simplify(const ir_function *from, ir_function *to) {
    simplifier s = {.source = ir_new_values(to, from->code.count),
                    .breaks = ARENA_NEW(&to->context->memory, uint32_t, from->code.count)};
    if (!ir_rewrite_begin(&s.rewrite, from, to))
        return;
    survey(&s);
    for (ir_value v = 1; v < from->code.count; v++) {
        unsigned op = ir_at(from, v)->op;
        v = simplify(&s, v);
        if ((op == IR_ARGUMENT || op == IR_RESULT) &&
            (v + 1 == from->code.count || ir_at(from, v + 1)->op != op))
            replace_dropped(&s, v);
    }
}
