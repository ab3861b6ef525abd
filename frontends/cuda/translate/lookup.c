/* Finding a pointer's allocation in the table. That is done once, where the pointer is made, and
 * each access through it is then an index into that allocation's slice of the heap. */
#include "frontends/cuda/translate/emitter.h"

static void apply(kernel_builder *b, kernel_op op, int64_t right) {
    kernel_emit_int(b, KERNEL_I64, right);
    kernel_emit(b, op);
}

static void combine(kernel_builder *b, kernel_variable left, kernel_op op, kernel_variable right) {
    kernel_emit_get(b, left);
    kernel_emit_get(b, right);
    kernel_emit(b, op);
}

void cuda_emit_locate(emitter *e, LLVMValueRef call) {
    translation *t = e->t;
    if (!t->lookup.id)
        t->lookup = kernel_declare_function(e->b, cuda_claim_name(t, &t->names, "locate"));
    kernel_emit_get(e->b, e->table);
    cuda_push(e, LLVMGetOperand(call, 0));
    kernel_emit_call(e->b, t->lookup);
}

void cuda_emit_bound(emitter *e, LLVMValueRef call) {
    kernel_emit_get(e->b, e->table);
    cuda_push(e, LLVMGetOperand(call, 0));
    kernel_emit(e->b, KERNEL_OP_LOAD);
}

/* Gives the place of the last pair that starts at or below the address, or else of the first. The
 * bisection makes the same trips for every address, so items never part ways in it. */
void cuda_emit_lookup(translation *t) {
    kernel_builder *b = t->out;
    kernel_function f = t->lookup;
    if (!f.id)
        return;
    kernel_builder_line(b, 0);
    kernel_variable table = kernel_add_parameter(b, f, "table", KERNEL_I64, 1);
    kernel_variable address = kernel_add_parameter(b, f, "address", KERNEL_I64, 0);
    kernel_add_result(b, f, KERNEL_I64, 0);
    kernel_variable place = kernel_add_variable(b, f, "place", KERNEL_I64, 0);
    kernel_variable step = kernel_add_variable(b, f, "step", KERNEL_I64, 0);
    kernel_begin_body(b, f);
    kernel_emit_get(b, table);
    kernel_emit_index(b, KERNEL_OP_EXTENT, 0);
    kernel_emit_set(b, step);
    kernel_region loop = kernel_emit_region(b, KERNEL_OP_LOOP);
    kernel_emit_get(b, step);
    apply(b, KERNEL_OP_LE, 2);
    kernel_emit_break_if(b, loop);
    kernel_emit_get(b, step);
    apply(b, KERNEL_OP_SHR, 1);
    kernel_emit_set(b, step);
    combine(b, place, KERNEL_OP_ADD, step);
    kernel_emit_get(b, place);
    kernel_emit_get(b, table);
    combine(b, place, KERNEL_OP_ADD, step);
    kernel_emit(b, KERNEL_OP_LOAD);
    kernel_emit_get(b, address);
    kernel_emit(b, KERNEL_OP_LE);
    kernel_emit(b, KERNEL_OP_SELECT);
    kernel_emit_set(b, place);
    kernel_emit(b, KERNEL_OP_END);
    kernel_emit_get(b, place);
    kernel_end_body(b);
}
