/* Chooses the loops whose trips become lanes. */
#include "fallback/jit/spread.h"

#include "fallback/jit/hope.h"
#include "translator/spread.h"

/* A trap would have to name the first trip that fails, so a check must be a guard unless it fails
 * in the first trip or never. And the counter must have room for a batch. */
static bool suits(const ir_function *f, ir_value loop, const ir_parallel_loop *plan,
                  const jit_hope *hope) {
    for (ir_value v = loop; v < ir_end(f, loop); v++) {
        if (ir_class_of(ir_at(f, v)->op) != IR_CLASS_CHECK || hope->repeatable[v])
            continue;
        if (plan->searches || ir_parent(f, v) != loop)
            return false;
        for (uint32_t i = 0; i < ir_at(f, v)->count; i++)
            if (ir_operand(f, v, i) > loop)
                return false;
    }
    return kernel_type_size(ir_type_of(f, plan->counted.counter).element) >= sizeof(int32_t);
}

/* Whether there is anything that the widener does once for each lane, whatever it varies along. */
static bool is_crowded(const ir_function *f) {
    for (ir_value v = 1; v < f->code.count; v++) {
        const ir_instruction *at = ir_at(f, v);
        if (at->op == IR_LOAD || at->op == IR_STORE ? at->immediate == KERNEL_PRIVATE
                                                    : ir_class_of(at->op) == IR_CLASS_EFFECT)
            return true;
    }
    return false;
}

void jit_spread_loops(const ir_function *from, ir_function *to) {
    jit_hope hope = jit_find_hope(from);
    ir_value *marks = ir_new_values(to, from->code.count);
    bool crowded = is_crowded(from);
    ir_rewrite r;
    if (!ir_rewrite_begin(&r, from, to))
        return;
    for (ir_value v = 1; v < from->code.count; v++) {
        ir_parallel_loop plan = {0};
        if (ir_at(from, v)->op == IR_LOOP && !crowded)
            plan = ir_find_parallel(from, v, marks);
        if (plan.counted.counter && suits(from, v, &plan, &hope))
            v = ir_spread_loop(&r, v, &plan);
        else
            ir_copy(&r, v);
    }
}
