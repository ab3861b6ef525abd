/* Moves each instruction to just before the outermost loop that leaves its operands unchanged.
 * Checks stay, since a trap must not happen early, and so do the loads that depend on them. A guard
 * may fail early at no harm, which frees its loads to follow it. A phase is a loop over ids. */
#include "translator/passes.h"

typedef struct hoister {
    ir_value *position;     /* by value: itself, or what it moves to just before */
    ir_value *first, *last; /* by instruction: the values that move there, linked by `next` */
    ir_value *next;
} hoister;

static bool may_move(const ir_function *f, ir_value v, bool loads) {
    unsigned op = ir_at(f, v)->op;
    return ir_class_of(op) == IR_CLASS_PURE || op == IR_GUARD ||
           (loads && ir_at(f, v)->count && ir_may_read_early(f, op, ir_operand(f, v, 0)));
}

/* Whether it is worth running the instruction even when its arm would not have run. */
static bool may_leave(const ir_function *f, ir_value v, ir_value arm) {
    const ir_instruction *start = ir_at(f, arm);
    if (!ir_at(f, v)->count || (start->op != IR_IF && start->op != IR_ELSE))
        return true;
    return ir_is_cheap(f, v) && !(start->flags & IR_RARE);
}

/* A splat right behind its load becomes one instruction, which a guard between them would prevent.
 */
static ir_value join_load(const hoister *h, const ir_function *f, ir_value v) {
    ir_value load = ir_at(f, v)->op == IR_SPLAT ? ir_operand(f, v, 0) : 0;
    bool joins = ir_class_of(ir_at(f, load)->op) == IR_CLASS_READ && h->position[load] == load &&
                 ir_at(f, load)->arm == ir_at(f, v)->arm;
    return joins ? load + 1 : v;
}

static ir_value find_position(const hoister *h, const ir_function *f, ir_value v) {
    ir_value ready = 0, position = join_load(h, f, v); /* every operand is known by `ready` */
    for (uint32_t i = 0; i < ir_at(f, v)->count; i++)
        if (h->position[ir_operand(f, v, i)] > ready)
            ready = h->position[ir_operand(f, v, i)];
    for (ir_value inner = v; ir_parent(f, inner) && ir_parent(f, inner) >= ready &&
                             may_leave(f, v, ir_at(f, inner)->arm);) {
        inner = ir_parent(f, inner);
        if (ir_at(f, inner)->op == IR_PHASE && ir_at(f, v)->op == IR_ID)
            return inner + 1;
        if (ir_at(f, inner)->op == IR_LOOP || ir_at(f, inner)->op == IR_PHASE)
            position = inner;
    }
    return position;
}

static void hoist(const ir_function *from, ir_function *to, bool loads) {
    uint32_t count = from->code.count;
    hoister h = {ir_new_values(to, count), ir_new_values(to, count), ir_new_values(to, count),
                 ir_new_values(to, count)};
    ir_rewrite r;
    if (!ir_rewrite_begin(&r, from, to))
        return;
    for (ir_value v = 1; v < count; v++) {
        ir_value place = h.position[v] = may_move(from, v, loads) ? find_position(&h, from, v) : v;
        if (place != v) {
            *(h.first[place] ? &h.next[h.last[place]] : &h.first[place]) = v;
            h.last[place] = v;
        }
    }
    for (ir_value v = 1; v < count; v++) {
        for (ir_value moved = h.first[v]; moved; moved = h.next[moved])
            ir_copy(&r, moved);
        if (h.position[v] == v)
            ir_copy(&r, v);
    }
}

void ir_hoist(const ir_function *from, ir_function *to) {
    hoist(from, to, true);
}

void ir_hoist_arithmetic(const ir_function *from, ir_function *to) {
    hoist(from, to, false);
}
