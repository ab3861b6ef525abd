/* Simplifies control flow: an argument or result that is always one value becomes that value, a
 * block that is only ever left at its end dissolves, and light branches are flattened. Any other
 * block opens as late as it can, so that what it first computes is in scope after it. */
#include "translator/flatten.h"

#include "support/integer.h"

static const ir_value several = UINT32_MAX;

typedef struct simplifier {
    ir_rewrite rewrite;
    ir_value *source; /* by argument or result: the one value passed to it, or `several` */
    uint32_t *breaks; /* by region */
    ir_value *start;  /* by block: its own instruction that is, or holds, the first break to it */
} simplifier;

static bool is_step(const ir_function *f, ir_value v) {
    return ir_at(f, v)->op == KERNEL_OP_ADD && ir_is_const(f, ir_operand(f, v, 1));
}

/* Each way through a loop may step its counter for itself. */
static bool is_same(const ir_function *f, ir_value a, ir_value b) {
    if (a != b && is_step(f, a) && is_step(f, b) && ir_operand(f, a, 0) == ir_operand(f, b, 0))
        a = ir_operand(f, a, 1), b = ir_operand(f, b, 1);
    return a == b || (ir_is_const(f, a) && ir_equals(f, b, ir_at(f, a)->immediate));
}

/* The source can stand in only if it is in scope at the receiver, or can be made again there. */
static bool is_trivial(const simplifier *s, ir_value receiver) {
    const ir_function *f = s->rewrite.from;
    ir_value source = s->source[receiver];
    ir_value marker = receiver - 1 - (ir_value)ir_at(f, receiver)->immediate;
    ir_value region =
        ir_at(f, marker)->op == IR_END ? (ir_value)ir_at(f, marker)->immediate : marker;
    return source != several &&
           (ir_is_const(f, source) || (is_step(f, source) ? ir_operand(f, source, 0) : source) <
                                          greatest(region, s->start[region]));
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

static void note_break(simplifier *s, ir_value v) {
    const ir_function *f = s->rewrite.from;
    ir_value region = ir_target(f, v);
    if (s->breaks[region]++ || ir_at(f, region)->op != IR_BLOCK)
        return;
    while (ir_parent(f, v) != region)
        v = ir_parent(f, v);
    s->start[region] = v;
}

static void survey(simplifier *s) {
    const ir_function *f = s->rewrite.from;
    for (ir_value v = 1; v < f->code.count; v++) {
        const ir_instruction *at = ir_at(f, v);
        if (at->op == IR_BREAK || at->op == IR_BREAK_IF)
            note_break(s, v);
        for (uint32_t i = 0; i < at->count; i++)
            if (ir_receiver(f, v, i))
                note_passed(s, ir_receiver(f, v, i), ir_operand(f, v, i));
    }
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

/* Gives the last instruction that it has dealt with. */
static ir_value simplify(simplifier *s, ir_value v) {
    ir_rewrite *r = &s->rewrite;
    const ir_function *f = r->from;
    const ir_instruction *old = ir_at(f, v);
    if (s->start[old->arm] == v && !dissolves(s, old->arm))
        ir_copy(r, old->arm);
    if (((old->op == IR_IF || old->op == IR_BLOCK) && ir_flatten(r, v)) ||
        (old->op == IR_PHASE && ir_at(f, v + 1)->op == IR_BREAK))
        return last_of(f, v);
    if (old->op == IR_END && dissolves(s, (ir_value)old->immediate))
        return last_of(f, (ir_value)old->immediate);
    if (old->op == IR_BREAK && dissolves(s, ir_target(f, v)))
        ir_forward_results(r, v);
    else if (!r->dropped[v] && !dissolves(s, v) && !s->start[v])
        ir_copy(r, v);
    return v;
}

static ir_value remade(ir_rewrite *r, ir_value v) {
    const ir_instruction *old = ir_at(r->from, v);
    if (is_step(r->from, v))
        return ir_binary(r->to, KERNEL_OP_ADD, ir_mapped(r, v, 0),
                         remade(r, ir_operand(r->from, v, 1)));
    return old->op == IR_CONST ? ir_const(r->to, old->type, old->immediate) : r->map[v];
}

/* Stands in for the dropped arguments or results after a LOOP or END, once the rest are emitted. */
static void replace_dropped(simplifier *s, ir_value last) {
    ir_rewrite *r = &s->rewrite;
    for (ir_value v = last - (ir_value)ir_at(r->from, last)->immediate; v <= last; v++) {
        if (r->dropped[v])
            r->map[v] = remade(r, s->source[v]);
    }
}

static void simplify_all(const ir_function *from, ir_function *to, bool moves_proofs) {
    simplifier s = {.source = ir_new_values(to, from->code.count),
                    .breaks = ARENA_NEW(&to->context->memory, uint32_t, from->code.count),
                    .start = ir_new_values(to, from->code.count)};
    if (!ir_rewrite_begin(&s.rewrite, from, to))
        return;
    s.rewrite.moves_proofs = moves_proofs;
    survey(&s);
    for (ir_value v = 1; v < from->code.count; v++) {
        unsigned op = ir_at(from, v)->op;
        v = simplify(&s, v);
        if ((op == IR_ARGUMENT || op == IR_RESULT) &&
            (v + 1 == from->code.count || ir_at(from, v + 1)->op != op))
            replace_dropped(&s, v);
    }
}

void ir_simplify(const ir_function *from, ir_function *to) {
    simplify_all(from, to, false);
}

void ir_simplify_proven(const ir_function *from, ir_function *to) {
    simplify_all(from, to, true);
}
