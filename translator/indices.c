/* An index that would count from the end if it were negative seldom is. So one comparison lets it
 * pass, and all else is done in a branch that is rare. */
#include "translator/indices.h"

enum { DEEPEST_DEFERRED = 4 };

typedef struct brancher {
    ir_rewrite rewrite;
    const ir_interval *bounds;
    uint8_t *depths; /* by value that only such a branch needs: how far it is from the CHECK */
} brancher;

static bool implies_negative(const ir_function *f, ir_value condition, ir_value index) {
    unsigned op = ir_at(f, condition)->op;
    for (uint32_t i = 0; op == KERNEL_OP_AND && i < 2; i++)
        if (ir_at(f, ir_operand(f, condition, i))->op == KERNEL_OP_LT &&
            implies_negative(f, ir_operand(f, condition, i), index))
            return true;
    return op == KERNEL_OP_LT && ir_operand(f, condition, 0) == index &&
           ir_equals(f, ir_operand(f, condition, 1), 0);
}

ir_value ir_plain_index(const ir_function *f, ir_value check) {
    ir_value index = ir_operand(f, check, 0);
    return ir_at(f, index)->op == KERNEL_OP_SELECT &&
                   implies_negative(f, ir_operand(f, index, 2), ir_operand(f, index, 1))
               ? ir_operand(f, index, 1)
               : index;
}

static bool may_count_from_end(const ir_function *f, ir_value v) {
    const ir_instruction *at = ir_at(f, v);
    return at->op == IR_CHECK && f->context->sites.at[at->immediate].fault == VM_FAULT_INDEX &&
           ir_plain_index(f, v) != ir_operand(f, v, 0);
}

static uint8_t *find_deferred(const ir_function *f) {
    uint32_t *uses = ARENA_NEW(&f->context->memory, uint32_t, f->code.count);
    uint8_t *depths = ARENA_NEW(&f->context->memory, uint8_t, f->code.count);
    if (!uses || !depths)
        return NULL;
    for (ir_value v = 1; v < f->code.count; v++)
        for (uint32_t i = 0; i < ir_at(f, v)->count; i++)
            uses[ir_operand(f, v, i)]++;
    for (ir_value v = f->code.count; --v > 0;) {
        bool branches = may_count_from_end(f, v);
        if (branches)
            uses[ir_plain_index(f, v)]++;
        uint32_t count = branches ? 1 : depths[v] ? ir_at(f, v)->count : 0;
        for (uint32_t i = 0; i < count && depths[v] < DEEPEST_DEFERRED; i++) {
            ir_value operand = ir_operand(f, v, i);
            if (uses[operand] == 1 && ir_at(f, operand)->op < IR_NONE)
                depths[operand] = depths[v] + 1;
        }
    }
    return depths;
}

static void copy_with_deferred(brancher *b, ir_value v) {
    const ir_function *f = b->rewrite.from;
    for (uint32_t i = 0; i < ir_at(f, v)->count; i++)
        if (b->depths[ir_operand(f, v, i)])
            copy_with_deferred(b, ir_operand(f, v, i));
    ir_copy(&b->rewrite, v);
}

ir_value ir_is_outside(ir_rewrite *r, const ir_interval *bounds, ir_value check) {
    ir_value index = ir_plain_index(r->from, check), extent = ir_operand(r->from, check, 1);
    bool is_short = ir_covers(ir_interval_of_type(KERNEL_I32), bounds[index]) &&
                    ir_covers((ir_interval){0, INT32_MAX}, bounds[extent]);
    kernel_type type = is_short ? KERNEL_U32 : KERNEL_U64;
    return ir_binary(r->to, KERNEL_OP_GE, ir_convert(r->to, r->map[index], type),
                     ir_convert(r->to, r->map[extent], type));
}

static void branch(brancher *b, ir_value check) {
    ir_rewrite *r = &b->rewrite;
    ir_function *f = r->to;
    ir_value index = ir_plain_index(r->from, check);
    ir_value region = ir_open_if(f, ir_is_outside(r, b->bounds, check), IR_RARE);
    copy_with_deferred(b, check);
    IR_EMIT(f, IR_BREAK, IR_VOID, region, r->map[check]);
    ir_else(f, region);
    IR_EMIT(f, IR_BREAK, IR_VOID, region, r->map[index]);
    ir_close(f, region);
    r->map[check] = ir_receive(f, IR_RESULT, ir_type_of(r->from, check));
}

void ir_branch_on_indices(const ir_function *from, ir_function *to) {
    brancher b = {.bounds = ir_find_intervals(from), .depths = find_deferred(from)};
    if (!ir_rewrite_begin(&b.rewrite, from, to))
        return;
    for (ir_value v = 1; v < from->code.count; v++) {
        if (may_count_from_end(from, v))
            branch(&b, v);
        else if (!b.depths[v])
            ir_copy(&b.rewrite, v);
    }
}
