/* A loop over a window round the item, such as `for j in range(i - r, i + r)`, makes as many trips
 * in every item. Counting them from zero shows that, so the loop needs no mask and may unroll. */
#include "fallback/jit/bets.h"

#include "fallback/jit/hope.h"
#include "translator/axes.h"
#include "translator/intervals.h"
#include "translator/loops.h"
#include "translator/sample.h"

enum { MOST_TERMS = 12, DEEPEST_TERM = 6 };

/* Old values with their signs, and the new conditions on which clamps were left out. */
typedef struct sum {
    struct {
        ir_value value;
        int sign;
    } terms[MOST_TERMS];
    ir_value bets[MOST_TERMS];
    int count, bet_count;
    bool overflowed;
} sum;

typedef struct recount {
    ir_counted old;
    ir_value start, trips, counter; /* new values */
} recount;

typedef struct recounter {
    ir_rewrite rewrite;
    ir_corners corners; /* of the new function */
    const ir_axes *of;
    const ir_interval *intervals;
    jit_hope hope;
    recount **loops; /* by LOOP, or NULL */
} recounter;

/* Emits whether a MIN or a MAX gives that one of its operands. */
static ir_value gives(recounter *c, ir_value clamp, uint32_t side) {
    bool lesser = ir_at(c->rewrite.from, clamp)->op == KERNEL_OP_MIN;
    return ir_binary(c->rewrite.to, KERNEL_OP_LE,
                     ir_mapped(&c->rewrite, clamp, lesser ? side : !side),
                     ir_mapped(&c->rewrite, clamp, lesser ? !side : side));
}

/* The operand that a MIN or a MAX gives away from the edges, on a bet that joins the sum's; or else
 * 0. One in a loop may do so in the first trip alone, which is all that a sample shows. */
static ir_value unclamped(recounter *c, sum *s, ir_value v) {
    const ir_function *f = c->rewrite.from;
    if ((ir_at(f, v)->op != KERNEL_OP_MIN && ir_at(f, v)->op != KERNEL_OP_MAX) ||
        ir_loop_around(f, v) || ir_is_irregular(&c->of[v]) || s->bet_count == MOST_TERMS)
        return 0;
    for (uint32_t side = 0; side < 2; side++) {
        ir_value bet = gives(c, v, side);
        if (ir_holds_at_corners(&c->corners, bet)) {
            s->bets[s->bet_count++] = bet;
            return ir_operand(f, v, side);
        }
    }
    return 0;
}

static void add_term(sum *s, ir_value v, int sign) {
    for (int i = 0; i < s->count; i++)
        if (s->terms[i].value == v && s->terms[i].sign == -sign) {
            s->terms[i] = s->terms[--s->count];
            return;
        }
    s->overflowed |= s->count == MOST_TERMS;
    if (!s->overflowed)
        s->terms[s->count].value = v, s->terms[s->count++].sign = sign;
}

static void add_value(recounter *c, sum *s, ir_value v, int sign, int depth) {
    const ir_function *f = c->rewrite.from;
    unsigned op = c->of[v].varies && depth < DEEPEST_TERM ? ir_at(f, v)->op : IR_NONE;
    if (op == KERNEL_OP_ADD || op == KERNEL_OP_SUB) {
        add_value(c, s, ir_operand(f, v, 0), sign, depth + 1);
        add_value(c, s, ir_operand(f, v, 1), op == KERNEL_OP_ADD ? sign : -sign, depth + 1);
        return;
    }
    ir_value inner = op == IR_NONE ? 0 : unclamped(c, s, v);
    if (inner)
        add_value(c, s, inner, sign, depth + 1);
    else
        add_term(s, v, sign);
}

static ir_value total(recounter *c, const sum *s, ir_type type) {
    ir_value result = ir_const(c->rewrite.to, type, 0);
    for (int i = 0; i < s->count; i++)
        result = ir_binary(c->rewrite.to, s->terms[i].sign > 0 ? KERNEL_OP_ADD : KERNEL_OP_SUB,
                           result, c->rewrite.map[s->terms[i].value]);
    return result;
}

/* Then neither the old counter nor the new one can wrap. */
static bool is_modest(const recounter *c, ir_value v) {
    kernel_type type = ir_type_of(c->rewrite.from, v).element;
    ir_interval whole = ir_interval_of_type(type);
    return (type == KERNEL_I32 || type == KERNEL_I64) &&
           ir_covers((ir_interval){whole.low / 3, whole.high / 3}, c->intervals[v]);
}

/* Makes the bets that a loop needs. NULL if it is to stay as it is. */
static recount *plan(recounter *c, ir_value loop) {
    ir_function *f = c->rewrite.to;
    ir_counted old = ir_count_loop(c->rewrite.from, loop);
    if (!old.counter || !(c->of[old.start].varies | c->of[old.limit].varies) ||
        !is_modest(c, old.start) || !is_modest(c, old.limit))
        return NULL;
    sum start = {0}, trips = {0};
    add_value(c, &start, old.start, 1, 0);
    add_value(c, &trips, old.start, -1, 0);
    add_value(c, &trips, old.limit, 1, 0);
    bool even = !start.overflowed && !trips.overflowed;
    for (int i = 0; i < trips.count; i++)
        even &= !c->of[trips.terms[i].value].varies;
    if (!even || (trips.bet_count && !c->hope.repeatable[loop]))
        return NULL;
    for (int i = 0; i < trips.bet_count; i++)
        jit_assume(f, trips.bets[i], 0);
    ir_type type = ir_type_of(c->rewrite.from, old.start);
    recount *made = ARENA_NEW(&f->context->memory, recount, 1);
    if (made)
        *made = (recount){old, total(c, &start, type), total(c, &trips, type), 0};
    return made;
}

/* Copies a LOOP or its REPEAT, passing this to the counter. */
static void pass_counter(ir_rewrite *r, ir_value v, const recount *loop, ir_value value) {
    const ir_instruction *at = ir_at(r->from, v);
    for (uint32_t i = 0; i < at->count; i++)
        r->scratch[i] =
            ir_receiver(r->from, v, i) == loop->old.counter ? value : ir_mapped(r, v, i);
    if (at->op == IR_LOOP)
        r->map[v] = ir_open_loop(r->to, at->count, r->scratch);
    else
        ir_emit(r->to, IR_REPEAT, IR_VOID, r->map[at->immediate], at->count, r->scratch);
}

/* Gives its last argument. */
static ir_value open_loop(ir_rewrite *r, ir_value v, recount *loop) {
    ir_value last = v + ir_at(r->from, v)->count;
    pass_counter(r, v, loop, ir_const(r->to, ir_type_of(r->from, loop->old.start), 0));
    while (v++ < last)
        ir_copy(r, v);
    loop->counter = r->map[loop->old.counter];
    r->map[loop->old.counter] = ir_binary(r->to, KERNEL_OP_ADD, loop->start, loop->counter);
    return last;
}

static void copy_in_loop(ir_rewrite *r, ir_value v, const recount *loop) {
    const ir_instruction *at = ir_at(r->from, v);
    if (at->op == IR_REPEAT) {
        ir_value step = ir_const(r->to, ir_type_of(r->to, loop->counter), (uint64_t)loop->old.step);
        pass_counter(r, v, loop, ir_binary(r->to, KERNEL_OP_ADD, loop->counter, step));
        return;
    }
    ir_copy(r, v);
    for (uint32_t i = 0; i < 2 && (at->op == KERNEL_OP_LT || at->op == KERNEL_OP_LE); i++)
        if (ir_operand(r->from, v, i) == loop->old.counter &&
            ir_operand(r->from, v, !i) == loop->old.limit)
            r->map[v] = ir_binary(r->to, at->op, i ? loop->trips : loop->counter,
                                  i ? loop->counter : loop->trips);
}

void jit_count_trips(const ir_function *from, ir_function *to) {
    recounter c = {.corners = ir_begin_corners(to),
                   .of = ir_analyse_axes(from, IR_RANGE_AXES, NULL),
                   .intervals = ir_find_intervals(from),
                   .hope = jit_find_hope(from),
                   .loops = ARENA_NEW(&to->context->memory, recount *, from->code.count)};
    ir_rewrite *r = &c.rewrite;
    if (!ir_rewrite_begin(r, from, to))
        return;
    for (ir_value v = 1; v < from->code.count; v++) {
        c.loops[v] = ir_at(from, v)->op == IR_LOOP ? plan(&c, v) : NULL;
        if (c.loops[v])
            v = open_loop(r, v, c.loops[v]);
        else if (c.loops[ir_parent(from, v)])
            copy_in_loop(r, v, c.loops[ir_parent(from, v)]);
        else
            ir_copy(r, v);
    }
}
