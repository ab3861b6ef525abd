/* Runs, gathers and scatters. Where the processor has no masked instruction for one, it is spelt
 * out lane by lane without branches; in rare code, or for very many lanes, it is a call, to stay
 * small. */
#include "fallback/llvm/emitter.h"

#include "translator/build.h"
#include "vm/atomic.h"

#include <stdlib.h>

enum { MOST_LANES_SPELT_OUT = 16, LONGEST_SHUFFLED_STEP = 4 };

typedef struct access {
    ir_type type;
    int64_t size;     /* of a lane */
    llvm_value start; /* an address, or a vector of them */
    llvm_value value; /* NULL for a load */
    llvm_value mask;
    bool whole; /* every lane is known to be active */
} access;

static llvm_value lane_of(const emitter *e, llvm_value vector, unsigned lanes, unsigned lane) {
    return lanes > 1 ? BUILD(e, ExtractElement, vector, emit_i64(e, lane)) : vector;
}

/* Moves each lane at its own address or, without a vector of those, at a stride from the start. */
static llvm_value move_lanes(const emitter *e, const access *a, llvm_value addresses,
                             int64_t stride) {
    unsigned lanes = a->type.lanes;
    llvm_value loaded = llvm.LLVMGetPoison(emit_type(e, a->type));
    for (unsigned i = 0; i < lanes; i++) {
        llvm_value address = addresses ? lane_of(e, addresses, lanes, i) : a->start;
        if (a->value) {
            emit_store(e, lane_of(e, a->value, lanes, i), address, i * stride);
            continue;
        }
        llvm_value lane =
            emit_load(e, emit_type(e, ir_scalar(a->type.element)), address, i * stride);
        loaded = lanes > 1 ? BUILD(e, InsertElement, loaded, lane, emit_i64(e, i)) : lane;
    }
    return loaded;
}

/* The same in the runtime, under a mask. */
static llvm_value move_by_call(const emitter *e, const access *a, llvm_value addresses,
                               int64_t stride) {
    llvm_value lanes = e->buffers[0], size = emit_i64(e, a->size),
               storing = emit_i64(e, a->value != NULL);
    llvm_value mask = emit_mask_bits(e, a->mask, a->type.lanes);
    emit_store(e, a->value ? a->value : emit_constant(e, a->type, 0), lanes, 0);
    if (addresses) {
        emit_store(e, addresses, e->buffers[1], 0);
        EMIT_CALL(e, jit_move_scattered, lanes, mask, size, storing, e->buffers[1]);
    } else {
        EMIT_CALL(e, jit_move_run, lanes, mask, size, storing, a->start, emit_i64(e, stride));
    }
    return a->value ? NULL : emit_load(e, emit_type(e, a->type), lanes, 0);
}

static llvm_value masked_intrinsic(const emitter *e, const char *name, const access *a,
                                   llvm_value address) {
    LLVMTypeRef types[] = {emit_type(e, a->type), llvm.LLVMTypeOf(address)};
    llvm_value unaligned = emit_constant(e, ir_scalar(KERNEL_I32), 1);
    llvm_value active = emit_to_i1(e, a->mask, a->type.lanes), zeros = emit_constant(e, a->type, 0);
    return emit_intrinsic(e, name, 2, types, 4,
                          a->value ? (llvm_value[]){a->value, address, unaligned, active}
                                   : (llvm_value[]){address, unaligned, active, zeros});
}

static llvm_value move_scattered(const emitter *e, const access *a, llvm_value addresses) {
    unsigned lanes = a->type.lanes;

    if (vm_cpu_isa() == VM_AVX512 && a->size >= 4 && lanes >= 8)
        return masked_intrinsic(e, a->value ? "llvm.masked.scatter" : "llvm.masked.gather", a,
                                addresses);
    if (lanes > MOST_LANES_SPELT_OUT || (lanes > 1 && e->rare_depth))
        return move_by_call(e, a, addresses, 0);
    if (!a->whole) /* inactive lanes use a buffer instead */
        addresses = BUILD(e, Select, emit_to_i1(e, a->mask, lanes), addresses,
                          emit_splat(e, e->buffers[0], lanes));
    return move_lanes(e, a, addresses, 0);
}

/* Short steps load all that lies from the lowest lane to the highest, which is on their pages. */
static llvm_value load_run(const emitter *e, const access *a, int64_t stride) {
    int64_t step = stride / a->size, last = step * (a->type.lanes - 1);
    if (stride == 0)
        return emit_splat(e, emit_load(e, emit_type(e, ir_scalar(a->type.element)), a->start, 0),
                          a->type.lanes);
    if (stride % a->size || llabs(step) > LONGEST_SHUFFLED_STEP)
        return move_lanes(e, a, NULL, stride);
    LLVMTypeRef element = emit_type(e, ir_scalar(a->type.element));
    int64_t lowest = last < 0 ? last : 0;
    llvm_value all = emit_load(e, llvm.LLVMVectorType(element, (unsigned)llabs(last) + 1), a->start,
                               lowest * a->size);
    if (step == 1)
        return all;
    return BUILD(
        e, ShuffleVector, all, llvm.LLVMGetPoison(llvm.LLVMTypeOf(all)),
        emit_sequence(e, (ir_type){KERNEL_I32, a->type.lanes}, (uint64_t)-lowest, (uint64_t)step));
}

static void store_whole_run(const emitter *e, const access *a, int64_t stride) {
    if (stride == a->size)
        emit_store(e, a->value, a->start, 0);
    else
        move_lanes(e, a, NULL, stride);
}

static llvm_value move_part_of_run(const emitter *e, const access *a, int64_t stride) {
    vm_isa isa = vm_cpu_isa();
    bool has_instruction =
        isa == VM_AVX512 || (isa == VM_AVX2 && a->size >= 4 && a->type.lanes >= 4);
    return stride == a->size && has_instruction
               ? masked_intrinsic(e, a->value ? "llvm.masked.store" : "llvm.masked.load", a,
                                  a->start)
               : move_by_call(e, a, NULL, stride);
}

/* Only AVX-512's masked stores are as quick as plain ones; elsewhere a full mask is worth a test.
 */
static void store_run(const emitter *e, const access *a, int64_t stride) {
    unsigned lanes = a->type.lanes;
    if (a->whole) {
        store_whole_run(e, a, stride);
        return;
    }
    if (stride == a->size && vm_cpu_isa() == VM_AVX512) {
        move_part_of_run(e, a, stride);
        return;
    }
    LLVMBasicBlockRef whole = emit_block(e), part = emit_block(e), after = emit_block(e);
    llvm_value full = BUILD(e, ICmp, LLVMIntEQ, emit_mask_bits(e, a->mask, lanes),
                            emit_i64(e, UINT64_MAX >> (64 - lanes)));
    llvm.LLVMBuildCondBr(e->builder, full, whole, part);
    emit_continue_in(e, whole);
    store_whole_run(e, a, stride);
    llvm.LLVMBuildBr(e->builder, after);
    emit_continue_in(e, part);
    move_part_of_run(e, a, stride);
    llvm.LLVMBuildBr(e->builder, after);
    emit_continue_in(e, after);
}

/* From an instruction's array and offsets. */
static llvm_value address_of(const emitter *e, ir_value v) {
    llvm_value data = e->arrays[ir_at(e->f, ir_operand(e->f, v, 0))->immediate];
    return data ? emit_address(e, data, emit_operand(e, v, 1))
                : BUILD(e, IntToPtr, emit_operand(e, v, 1),
                        emit_pointer_type(e, emit_operand_type(e, v, 1).lanes));
}

llvm_value emit_update(const emitter *e, ir_value v) {
    const ir_instruction *at = ir_at(e->f, v);
    ir_atomic atomic = ir_atomic_at(e->f, v);
    int count = vm_atomic_arity(atomic.op);
    llvm_value old = e->buffers[0], addresses = e->buffers[1];
    emit_store(e, address_of(e, v), addresses, 0);
    for (int i = 0; i < count; i++) /* the new value comes last, in both */
        emit_store(e, emit_operand(e, v, 2 + i), e->buffers[4 - count + i], 0);
    EMIT_CALL(e, vm_atomic_lanes, emit_i64(e, atomic.op), emit_i64(e, at->type.element),
              emit_mask_bits(e, emit_operand(e, v, 2 + count), at->type.lanes), addresses,
              e->buffers[2], e->buffers[3], atomic.dropped ? emit_i64(e, 0) : old);
    return emit_load(e, emit_type(e, at->type), old, 0);
}

llvm_value emit_access(const emitter *e, ir_value v) {
    const ir_instruction *at = ir_at(e->f, v);
    bool stores = at->op == IR_STORE_RUN || at->op == IR_SCATTER;
    access a = {.type = stores ? emit_operand_type(e, v, 2) : at->type,
                .value = stores ? emit_operand(e, v, 2) : NULL};
    a.size = (int64_t)kernel_type_size(a.type.element);
    a.start = address_of(e, v);
    a.mask = emit_operand(e, v, at->count - 1);
    a.whole = ir_equals(e->f, ir_operand(e->f, v, at->count - 1), true);

    if (a.type.lanes == 1 || at->op == IR_GATHER || at->op == IR_SCATTER)
        return move_scattered(e, &a, a.start);
    if (!stores)
        return (a.whole ? load_run : move_part_of_run)(e, &a, (int64_t)at->immediate);
    store_run(e, &a, (int64_t)at->immediate);
    return NULL;
}
