/* Each instruction that varies along the axis is copied for every item, and the rest are shared. */
#include "translator/lockstep.h"

#include "translator/axes.h"
#include "translator/reductions.h"

enum { LONGEST_COPIED = 160 /* instructions */ };

typedef struct copier {
    ir_rewrite items[IR_LOCKSTEP];
    const ir_axes *of;
    ir_value *passed;
} copier;

static bool stays_together(const ir_function *f, const ir_axes *of) {
    for (ir_value v = 1; v < f->code.count; v++) {
        const ir_instruction *at = ir_at(f, v);
        ir_class class = ir_class_of(at->op);
        bool accesses = at->op == IR_LOAD || at->op == IR_STORE;
        if (accesses ? at->immediate != KERNEL_GLOBAL
                     : class == IR_CLASS_CHECK || class == IR_CLASS_EFFECT ||
                           (ir_opens_region(at->op) && of[v].varies))
            return false;
    }
    return true;
}

/* Whether an innermost loop's trips are few or make poor vectors, or its items read adjacent
 * elements. */
static bool suits_items(const ir_function *f, const ir_axes *of, int axis, ir_value loop,
                        ir_value *marks) {
    ir_parallel_loop found = ir_find_parallel(f, loop, marks);
    const ir_instruction *limit = ir_at(f, found.counted.limit);
    bool suits =
        !found.counted.counter || (limit->op == IR_CONST && limit->immediate < IR_LOCKSTEP);
    for (int i = 0; i < IR_MOST_REDUCTIONS; i++)
        suits |= found.of[i].ordered || found.of[i].op == KERNEL_OP_SELECT;
    for (ir_value v = loop; v < ir_end(f, loop); v++) {
        if (ir_at(f, v)->op != IR_LOAD || ir_operand(f, v, 1) < loop)
            continue;
        ir_motion motion = of[ir_operand(f, v, 1)].along[axis];
        suits |= motion.gait == IR_LINEAR &&
                 motion.stride == (int32_t)kernel_type_size(ir_type_of(f, v).element);
    }
    return suits;
}

static bool is_worthwhile(const ir_function *f, const ir_axes *of, int axis) {
    ir_value *marks = ir_new_values(f, f->code.count);
    for (ir_value v = 1; marks && v < f->code.count; v++)
        if (ir_at(f, v)->op == IR_LOOP && ir_is_innermost(f, v) &&
            suits_items(f, of, axis, v, marks))
            return true;
    return false;
}

static void pass_on(copier *c, ir_value v) {
    ir_rewrite *r = &c->items[0];
    const ir_instruction *old = ir_at(r->from, v);
    uint32_t count = 0;
    for (uint32_t i = 0; i < old->count; i++)
        for (int item = 0; item < (c->of[ir_receiver(r->from, v, i)].varies ? IR_LOCKSTEP : 1);
             item++)
            c->passed[count++] = ir_mapped(&c->items[item], v, i);
    if (old->op == IR_LOOP)
        r->map[v] = ir_open_loop(r->to, count, c->passed);
    else
        ir_emit(r->to, old->op, IR_VOID, r->map[ir_target(r->from, v)], count, c->passed);
}

static bool varies(const copier *c, ir_value v) {
    const ir_function *f = c->items[0].from;
    if (ir_at(f, v)->op != IR_STORE)
        return c->of[v].varies;
    return c->of[ir_operand(f, v, 0)].varies || c->of[ir_operand(f, v, 1)].varies ||
           c->of[ir_operand(f, v, 2)].varies;
}

static void copy_for_all(copier *c, ir_value v) {
    ir_rewrite *first = &c->items[0];
    unsigned op = ir_at(first->from, v)->op;
    if (op == IR_LOOP || ir_class_of(op) == IR_CLASS_JUMP)
        pass_on(c, v);
    else
        ir_copy(first, v);
    for (int item = 1; item < IR_LOCKSTEP; item++) {
        ir_rewrite *r = &c->items[item];
        if (!varies(c, v))
            r->map[v] = first->map[v];
        else if (op == IR_ID)
            r->map[v] = ir_binary(r->to, KERNEL_OP_ADD, first->map[v], ir_i64(r->to, item));
        else
            ir_copy(r, v);
    }
}

bool ir_run_in_lockstep(ir_function *f, int axis) {
    if (f->code.count > LONGEST_COPIED || ir_failed(f->context))
        return false;
    copier c = {.of = ir_analyse_axes(f, 1U << axis, NULL),
                .passed = ir_new_values(f, (size_t)IR_LOCKSTEP * f->operands.count)};
    ir_function to;
    if (!c.of || !stays_together(f, c.of) || !is_worthwhile(f, c.of, axis) ||
        !ir_begin(&to, f->context))
        return false;
    for (int item = 0; item < IR_LOCKSTEP; item++)
        if (!ir_rewrite_begin(&c.items[item], f, &to))
            return false;

    ir_type i64 = ir_scalar(KERNEL_I64);
    ir_value room = ir_binary(&to, KERNEL_OP_SUB, ir_emit(&to, IR_LIMIT, i64, 0, 0, NULL),
                              ir_emit(&to, IR_ID, i64, (uint64_t)axis, 0, NULL));
    ir_value whole =
        ir_open_if(&to, ir_binary(&to, KERNEL_OP_GE, room, ir_i64(&to, IR_LOCKSTEP)), 0);
    for (ir_value v = 1; v < f->code.count; v++)
        copy_for_all(&c, v);
    ir_else(&to, whole);
    for (ir_value v = 1; v < f->code.count; v++)
        ir_copy(&c.items[0], v);
    ir_close(&to, whole);
    *f = to;
    ir_run(f, ir_remove_dead);
    return true;
}
