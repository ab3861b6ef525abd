/* Turns variables into SSA. A region gives as results the variables from outside it that it sets,
 * and a loop takes them as arguments too. Most prove needless, and later passes drop those. */
#include "translator/passes.h"

enum { MOST_CARRIED = 1 << 22 };

typedef struct carried {
    ir_value variable;
    ir_value on_entry; /* its new value when the region starts */
} carried;

typedef VECTOR(carried) carried_list;

typedef struct promotion {
    ir_rewrite rewrite;  /* its map holds each variable's current value */
    carried_list *lists; /* by region */
    ir_value *passed;
} promotion;

/* Gives the length of the longest list. */
static uint32_t find_carried(const ir_function *f, carried_list *lists) {
    ir_value *last_set = ir_new_values(f, f->code.count);
    uint32_t longest = 0, total = 0;
    for (ir_value v = 1; v < f->code.count && !ir_failed(f->context); v++) {
        if (ir_at(f, v)->op != IR_SET)
            continue;
        ir_value variable = ir_operand(f, v, 0);
        /* A region that also holds the set before this one has the variable already. */
        for (ir_value r = ir_parent(f, v); r > variable && r > last_set[variable];
             r = ir_parent(f, r)) {
            (void)VECTOR_PUSH(&f->context->memory, &lists[r], (carried){variable, 0});
            longest = lists[r].count > longest ? lists[r].count : longest;
            f->context->too_large |= ++total > MOST_CARRIED;
        }
        last_set[variable] = v;
    }
    return longest;
}

/* What a LOOP or a jump passes: its own operands, then the variables. Gives their number. */
static uint32_t pass_all(promotion *p, ir_value v, const carried_list *list) {
    uint32_t own = ir_at(p->rewrite.from, v)->count;
    for (uint32_t i = 0; i < own; i++)
        p->passed[i] = ir_mapped(&p->rewrite, v, i);
    for (uint32_t i = 0; i < list->count; i++)
        p->passed[own + i] = p->rewrite.map[list->at[i].variable];
    return own + list->count;
}

/* The arguments or results after a LOOP or END, in the same order. */
static void receive_all(promotion *p, ir_value marker, const carried_list *list, ir_op op) {
    ir_rewrite *r = &p->rewrite;
    for (ir_value v = marker + 1, last = marker + ir_receiver_count(r->from, marker); v <= last;
         v++)
        ir_copy(r, v);
    for (uint32_t i = 0; i < list->count; i++) {
        ir_value variable = list->at[i].variable;
        r->map[variable] = ir_receive(r->to, op, ir_type_of(r->from, variable));
    }
}

static void promote_jump(promotion *p, ir_value v) {
    ir_rewrite *r = &p->rewrite;
    ir_value region = ir_target(r->from, v);
    uint32_t count = pass_all(p, v, &p->lists[region]);
    ir_emit(r->to, ir_at(r->from, v)->op, IR_VOID, r->map[region], count, p->passed);
}

static void promote(promotion *p, ir_value v) {
    ir_rewrite *r = &p->rewrite;
    const ir_instruction *old = ir_at(r->from, v);
    bool is_marker = old->op == IR_ELSE || old->op == IR_END;
    carried_list *list = &p->lists[is_marker ? old->immediate : v];
    switch (old->op) {
    case IR_ARGUMENT:
    case IR_RESULT: break; /* copied with their LOOP or END */
    case IR_VARIABLE:
    case IR_GET: r->map[v] = ir_mapped(r, v, 0); break;
    case IR_SET: r->map[ir_operand(r->from, v, 0)] = ir_mapped(r, v, 1); break;
    case IR_BREAK:
    case IR_BREAK_IF:
    case IR_REPEAT: promote_jump(p, v); break;
    case IR_LOOP:
        r->map[v] = ir_open_loop(r->to, pass_all(p, v, list), p->passed);
        receive_all(p, v, list, IR_ARGUMENT);
        break;
    case IR_IF:
        for (uint32_t i = 0; i < list->count; i++)
            list->at[i].on_entry = r->map[list->at[i].variable];
        ir_copy(r, v);
        break;
    case IR_ELSE:
        for (uint32_t i = 0; i < list->count; i++)
            r->map[list->at[i].variable] = list->at[i].on_entry;
        ir_copy(r, v);
        break;
    case IR_END:
        ir_copy(r, v);
        receive_all(p, v, list, IR_RESULT);
        break;
    default: ir_copy(r, v);
    }
}

void ir_promote_variables(const ir_function *from, ir_function *to) {
    promotion p = {.lists = ARENA_NEW(&to->context->memory, carried_list, from->code.count)};
    if (!ir_rewrite_begin(&p.rewrite, from, to))
        return;
    p.passed = ir_new_values(to, p.rewrite.most_operands + find_carried(from, p.lists) + 1);
    for (ir_value v = 1; v < from->code.count && !ir_failed(to->context); v++)
        promote(&p, v);
}
