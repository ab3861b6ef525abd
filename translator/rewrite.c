/* Copies instructions from one function to another, through the builder. */
#include "translator/passes.h"

bool ir_rewrite_begin(ir_rewrite *r, const ir_function *from, ir_function *to) {
    uint32_t most_operands = 0;
    for (ir_value v = 1; v < from->code.count; v++)
        if (ir_at(from, v)->count > most_operands)
            most_operands = ir_at(from, v)->count;
    *r = (ir_rewrite){from,
                      to,
                      ir_new_values(to, from->code.count),
                      ARENA_NEW(&to->context->memory, bool, from->code.count),
                      ir_new_values(to, most_operands + 1),
                      most_operands,
                      false};
    return !ir_failed(to->context);
}

ir_value ir_receive(ir_function *f, ir_op op, ir_type type) {
    const ir_instruction *last = &VECTOR_LAST(&f->code);
    return ir_emit(f, op, type, last->op == op ? last->immediate + 1 : 0, 0, NULL);
}

void ir_copy(ir_rewrite *r, ir_value v) {
    const ir_instruction *old = ir_at(r->from, v);
    uint32_t count = 0;
    for (uint32_t i = 0; i < old->count; i++)
        if (!r->dropped[ir_receiver(r->from, v, i)])
            r->scratch[count++] = ir_mapped(r, v, i);

    switch (old->op) {
    case IR_BLOCK: r->map[v] = ir_open_block(r->to); break;
    case IR_PHASE: r->map[v] = ir_open_phase(r->to); break;
    case IR_LOOP: r->map[v] = ir_open_loop(r->to, count, r->scratch); break;
    case IR_IF: r->map[v] = ir_open_if(r->to, r->scratch[0], old->flags & IR_RARE); break;
    case IR_ELSE: ir_else(r->to, r->map[old->immediate]); break;
    case IR_END: ir_close(r->to, r->map[old->immediate]); break;
    case IR_ARGUMENT:
    case IR_RESULT: r->map[v] = ir_receive(r->to, old->op, old->type); break;
    case IR_BREAK:
    case IR_BREAK_IF:
    case IR_REPEAT:
        ir_emit(r->to, old->op, IR_VOID, r->map[old->immediate], count, r->scratch);
        break;
    default: r->map[v] = ir_emit(r->to, old->op, old->type, old->immediate, count, r->scratch);
    }
}

void ir_forward_results(ir_rewrite *r, ir_value jump) {
    for (uint32_t i = 0; i < ir_at(r->from, jump)->count; i++)
        r->map[ir_receiver(r->from, jump, i)] = ir_mapped(r, jump, i);
}

bool ir_is_cheap(const ir_function *f, ir_value v) {
    unsigned op = ir_at(f, v)->op;
    if (op >= IR_NONE)
        return ir_class_of(op) == IR_CLASS_PURE && op != IR_PROVEN; /* which is for its arm */
    if (op == KERNEL_OP_DIV || op == KERNEL_OP_REM) {
        const ir_instruction *b = ir_at(f, ir_operand(f, v, 1));
        return b->op == IR_CONST && vm_is_integer(b->type.element) &&
               !(b->immediate & (b->immediate - 1));
    }
    return vm_opcodes[op].kind == VM_KIND_PURE && op != KERNEL_OP_SQRT;
}
