/* Moves each load of a whole vector down to just before its first use, where it holds no register
 * meanwhile, and often becomes an operand in memory. It passes checks, but no effect or region. */
#include "translator/passes.h"

static bool may_wait(const ir_function *f, ir_value v) {
    const ir_instruction *at = ir_at(f, v);
    return at->op == IR_LOAD_RUN && at->type.lanes > 1 && ir_equals(f, ir_operand(f, v, 2), true);
}

static bool may_be_passed(const ir_function *f, ir_value v) {
    ir_class class = ir_class_of(ir_at(f, v)->op);
    return class == IR_CLASS_PURE || class == IR_CLASS_READ || class == IR_CLASS_CHECK;
}

static void copy_if_waiting(ir_rewrite *r, bool *waiting, ir_value v) {
    if (waiting[v])
        ir_copy(r, v);
    waiting[v] = false;
}

void ir_defer_loads(const ir_function *from, ir_function *to) {
    bool *waiting = ARENA_NEW(&to->context->memory, bool, from->code.count);
    ir_rewrite r;
    if (!ir_rewrite_begin(&r, from, to))
        return;
    for (ir_value v = 1, settled = 0; v < from->code.count; v++) {
        while (!may_be_passed(from, v) && settled < v)
            copy_if_waiting(&r, waiting, settled++);
        for (uint32_t i = 0; i < ir_at(from, v)->count; i++)
            copy_if_waiting(&r, waiting, ir_operand(from, v, i));
        waiting[v] = may_wait(from, v);
        if (!waiting[v])
            ir_copy(&r, v);
    }
}
