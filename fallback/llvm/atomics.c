/* Atomics that other threads can see call the interpreter's routine, through the buffers. */
#include "fallback/llvm/emitter.h"

#include "vm/atomic.h"

llvm_value emit_update(const emitter *e, ir_value v) {
    const ir_instruction *at = ir_at(e->f, v);
    ir_atomic atomic = ir_atomic_at(e->f, v);
    int count = vm_atomic_arity(atomic.op);
    llvm_value old = e->buffers[0], addresses = e->buffers[1];
    emit_store(e, emit_accessed(e, v), addresses, 0);
    for (int i = 0; i < count; i++) /* the new value comes last, in both */
        emit_store(e, emit_operand(e, v, 2 + i), e->buffers[4 - count + i], 0);
    EMIT_CALL(e, vm_atomic_lanes, emit_i64(e, atomic.op), emit_i64(e, at->type.element),
              emit_mask_bits(e, emit_operand(e, v, 2 + count), at->type.lanes), addresses,
              e->buffers[2], e->buffers[3], atomic.dropped ? emit_i64(e, 0) : old);
    return emit_load(e, emit_type(e, at->type), old, 0);
}
