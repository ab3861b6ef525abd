/* Removes what no effect, check or jump depends on, arguments and results included. */
#include "translator/passes.h"

/* A use that counts only if its receiver is live. */
typedef struct passing {
    ir_value value;
    uint32_t previous; /* the receiver's passing before this, counting from 1 */
} passing;

typedef struct liveness {
    bool *live;
    ir_value *pending;
    uint32_t pending_count;
    passing *passings;      /* by position in the function's operands */
    uint32_t *last_passing; /* by receiver */
} liveness;

static void mark(liveness *l, ir_value v) {
    if (!l->live[v]) {
        l->live[v] = true;
        l->pending[l->pending_count++] = v;
    }
}

static bool matters_by_itself(unsigned op) {
    ir_class class = ir_class_of(op);
    return class != IR_CLASS_PURE && class != IR_CLASS_READ && op != IR_ARGUMENT &&
           op != IR_RESULT && op != IR_ANCHOR;
}

static void find_live(liveness *l, const ir_function *f) {
    for (ir_value v = 1; v < f->code.count; v++) {
        if (matters_by_itself(ir_at(f, v)->op))
            mark(l, v);
        for (uint32_t i = 0; i < ir_at(f, v)->count; i++) {
            uint32_t position = ir_at(f, v)->first + i,
                     *last = &l->last_passing[ir_receiver(f, v, i)];
            l->passings[position] = (passing){ir_operand(f, v, i), *last};
            *last = position + 1;
        }
    }
    while (l->pending_count) {
        ir_value v = l->pending[--l->pending_count];
        for (uint32_t i = 0; i < ir_at(f, v)->count; i++)
            if (!ir_receiver(f, v, i))
                mark(l, ir_operand(f, v, i));
        for (uint32_t p = l->last_passing[v]; p; p = l->passings[p - 1].previous)
            mark(l, l->passings[p - 1].value);
    }
}

void ir_remove_dead(const ir_function *from, ir_function *to) {
    arena *memory = &to->context->memory;
    liveness l = {.live = ARENA_NEW(memory, bool, from->code.count),
                  .pending = ir_new_values(to, from->code.count),
                  .passings = ARENA_NEW(memory, passing, from->operands.count),
                  .last_passing = ARENA_NEW(memory, uint32_t, from->code.count)};
    ir_rewrite r;
    if (!ir_rewrite_begin(&r, from, to))
        return;
    find_live(&l, from);
    for (ir_value v = 1; v < from->code.count; v++)
        r.dropped[v] = !l.live[v];
    for (ir_value v = 1; v < from->code.count; v++)
        if (l.live[v])
            ir_copy(&r, v);
}
