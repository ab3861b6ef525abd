/* Keeps an array element in a variable while a loop updates it, as in `out[i] += a[i, j]`, and
 * gives a load what was just stored or loaded there. Arrays must be disjoint, so that only accesses
 * by name matter.
 */
#include "translator/loops.h"
#include "translator/passes.h"

/* What is known of one element of an array. */
typedef struct element {
    ir_value offset;   /* old; 0 if nothing is known */
    ir_value store;    /* old: one that every trip of the loop runs */
    ir_value value;    /* old: what it holds, outside such a loop */
    ir_value variable; /* new, while a loop keeps it */
    bool loaded;       /* by the loop */
} element;

typedef struct keeper {
    ir_rewrite rewrite;
    element of[VM_MAX_PARAMETERS + 1]; /* by array operand */
    ir_counted loop;                   /* whose elements are being kept */
} keeper;

static bool is_access(const ir_function *f, ir_value v) {
    return ir_at(f, v)->op == IR_LOAD || ir_at(f, v)->op == IR_STORE;
}

/* Whether it may touch memory in a way that is not followed here. */
static bool is_opaque(const ir_function *f, ir_value v) {
    return is_access(f, v) ? !ir_array(f, ir_operand(f, v, 0))
                           : ir_class_of(ir_at(f, v)->op) == IR_CLASS_EFFECT;
}

static element *element_of(keeper *k, ir_value access) {
    const ir_function *f = k->rewrite.from;
    return &k->of[ir_at(f, ir_operand(f, access, 0))->immediate];
}

static ir_value stored_value(const ir_function *f, const element *e) {
    return ir_operand(f, e->store, 2);
}

/* No array gains a load: that would make its stores last, and the bets after them into traps. */
static ir_value first_value(keeper *k, uint32_t array, const element *e) {
    ir_rewrite *r = &k->rewrite;
    ir_type type = ir_type_of(r->from, stored_value(r->from, e));
    if (!e->loaded)
        return ir_const(r->to, type, 0);
    if (k->of[array].offset == e->offset)
        return r->map[k->of[array].value];
    return IR_EMIT(r->to, IR_LOAD, type, ir_at(r->from, e->store)->immediate, ir_i64(r->to, array),
                   r->map[e->offset]);
}

/* Loads the elements that every trip stores to, and that the loop reaches in no other way. */
static void begin_keeping(keeper *k, ir_value loop) {
    ir_rewrite *r = &k->rewrite;
    const ir_function *f = r->from;
    element found[COUNT_OF(k->of)] = {{0}};
    for (ir_value v = loop; v < ir_end(f, loop); v++) {
        if (is_opaque(f, v))
            return;
        if (!is_access(f, v))
            continue;
        element *e = &found[element_of(k, v) - k->of];
        e->offset = !e->offset || e->offset == ir_operand(f, v, 1) ? ir_operand(f, v, 1) : loop;
        if (ir_at(f, v)->op == IR_STORE && ir_parent(f, v) == loop)
            e->store = v;
        e->loaded |= ir_at(f, v)->op == IR_LOAD;
    }
    for (uint32_t i = 1; i <= f->context->kernel->parameter_count; i++) {
        element *e = &found[i];
        if (!e->store || e->offset >= loop)
            continue;
        ir_value variable = ir_variable(r->to, first_value(k, i, e));
        k->of[i] = (element){.offset = e->offset, .store = e->store, .variable = variable};
    }
}

/* Stores them, unless the loop made no trip: then they may be another item's. */
static void end_keeping(keeper *k) {
    ir_rewrite *r = &k->rewrite;
    ir_value start = r->map[k->loop.start], limit = r->map[k->loop.limit];
    for (uint32_t i = 1; i <= r->from->context->kernel->parameter_count; i++) {
        element *e = &k->of[i];
        if (!e->variable)
            continue;
        ir_value ran =
            ir_binary(r->to, k->loop.inclusive ? KERNEL_OP_LE : KERNEL_OP_LT,
                      k->loop.step > 0 ? start : limit, k->loop.step > 0 ? limit : start);
        ir_value region = ir_open_if(r->to, ran, 0);
        IR_EMIT(r->to, IR_STORE, IR_VOID, ir_at(r->from, e->store)->immediate, ir_i64(r->to, i),
                r->map[e->offset], ir_get(r->to, e->variable));
        ir_close(r->to, region);
        *e = (element){0};
    }
    k->loop.counter = 0;
}

static void forget_stores(keeper *k) {
    for (uint32_t i = 1; i <= k->rewrite.from->context->kernel->parameter_count; i++)
        k->of[i].offset = k->of[i].variable ? k->of[i].offset : 0;
}

/* Gives whether it has stood in for the access. */
static bool replace_access(keeper *k, ir_value v) {
    ir_rewrite *r = &k->rewrite;
    element *e = element_of(k, v);
    bool stores = ir_at(r->from, v)->op == IR_STORE;
    if (e->variable && stores)
        ir_set(r->to, e->variable, ir_mapped(r, v, 2));
    else if (e->variable)
        r->map[v] = ir_get(r->to, e->variable);
    else if (stores)
        *e = (element){.offset = ir_operand(r->from, v, 1), .value = ir_operand(r->from, v, 2)};
    else if (e->offset == ir_operand(r->from, v, 1))
        r->map[v] = r->map[e->value];
    else
        *e = (element){.offset = ir_operand(r->from, v, 1), .value = v};
    return e->variable || r->map[v];
}

static void visit(keeper *k, ir_value v) {
    const ir_function *f = k->rewrite.from;
    unsigned op = ir_at(f, v)->op;
    if (k->loop.counter && op != IR_RESULT && v > ir_end(f, ir_parent(f, k->loop.counter)))
        end_keeping(k);
    if (op == IR_LOOP && ir_is_innermost(f, v) && ir_count_loop(f, v).sole_exit) {
        k->loop = ir_count_loop(f, v);
        begin_keeping(k, v);
    }
    if (is_opaque(f, v) || op == IR_LOOP || op == IR_ELSE || op == IR_END)
        forget_stores(k);
    if (is_opaque(f, v) || !is_access(f, v) || !replace_access(k, v))
        ir_copy(&k->rewrite, v);
}

void ir_keep_elements(const ir_function *from, ir_function *to) {
    keeper k = {0};
    if (!ir_rewrite_begin(&k.rewrite, from, to))
        return;
    for (ir_value v = 1; v < from->code.count; v++)
        visit(&k, v);
    if (k.loop.counter)
        end_keeping(&k);
}
