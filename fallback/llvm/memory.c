/* Runs, gathers and scatters. Where the processor has no masked instruction for one, it is spelt
 * out lane by lane without branches; in rare code, or for very many lanes, it is a call, to stay
 * small. */
#include "fallback/llvm/emitter.h"

#include "support/integer.h"
#include "translator/build.h"

#include <stddef.h>
#include <stdlib.h>

enum { MOST_LANES_SPELT_OUT = 32, LONGEST_SHUFFLED_STEP = 4 };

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

static bool has_gathers(const access *a) {
    return vm_cpu_gathers((int)a->size, a->type.lanes);
}

static bool is_spelt_out(const emitter *e, const access *a) {
    return a->type.lanes == 1 ||
           (!has_gathers(a) && a->type.lanes <= MOST_LANES_SPELT_OUT && !e->rare_depth);
}

static llvm_value move_scattered(const emitter *e, const access *a, llvm_value addresses) {
    unsigned lanes = a->type.lanes;
    if (has_gathers(a))
        return masked_intrinsic(e, a->value ? "llvm.masked.scatter" : "llvm.masked.gather", a,
                                addresses);
    if (!is_spelt_out(e, a))
        return move_by_call(e, a, addresses, 0);
    if (!a->whole) /* inactive lanes use a buffer instead */
        addresses = BUILD(e, Select, emit_to_i1(e, a->mask, lanes), addresses,
                          emit_splat(e, e->buffers[0], lanes));
    return move_lanes(e, a, addresses, 0);
}

/* Loads all that lies from the lowest lane to the highest, which is on their pages, in whole
 * vectors of which the last may overlap the one before. */
static llvm_value load_stepping(const emitter *e, const access *a, int64_t step) {
    int64_t lanes = a->type.lanes, length = llabs(step) * (lanes - 1) + 1;
    int64_t lowest = step < 0 ? 1 - length : 0, count = (length + lanes - 1) / lanes;
    llvm_value parts[LONGEST_SHUFFLED_STEP];
    uint32_t picks[JIT_MAX_LANES];
    for (int64_t i = 0; i < count; i++)
        parts[i] = emit_load(e, emit_type(e, a->type), a->start,
                             (lowest + least(i * lanes, length - lanes)) * a->size);
    for (int64_t i = 0; i < lanes; i++) {
        int64_t at = i * step - lowest;
        picks[i] = (uint32_t)(at < (count - 1) * lanes ? at : at + count * lanes - length);
    }
    return emit_pick(e, parts, (unsigned)count, picks, (unsigned)lanes);
}

static llvm_value load_run(const emitter *e, const access *a, int64_t stride) {
    if (stride == 0)
        return emit_splat(e, emit_load(e, emit_type(e, ir_scalar(a->type.element)), a->start, 0),
                          a->type.lanes);
    if (stride == a->size)
        return emit_load(e, emit_type(e, a->type), a->start, 0);
    return stride % a->size || llabs(stride / a->size) > LONGEST_SHUFFLED_STEP
               ? move_lanes(e, a, NULL, stride)
               : load_stepping(e, a, stride / a->size);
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

static void stream(const emitter *e, llvm_value value, llvm_value address, unsigned alignment) {
    llvm_value store = llvm.LLVMBuildStore(e->builder, value, address);
    llvm.LLVMSetAlignment(store, alignment);
    emit_metadata(
        e, store, "nontemporal", 1,
        (LLVMMetadataRef[]){llvm.LLVMValueAsMetadata(emit_constant(e, ir_scalar(KERNEL_I32), 1))});
}

/* Goes on in a block for when the address is not so aligned. */
static void stream_if_aligned(const emitter *e, const access *a, unsigned alignment,
                              LLVMBasicBlockRef after) {
    llvm_value skew =
        BUILD(e, And, BUILD(e, Cast, LLVMPtrToInt, a->start, emit_integer_type(e, 64, 1)),
              emit_i64(e, alignment - 1));
    LLVMBasicBlockRef aligned = emit_block(e), skewed = emit_block(e);
    llvm.LLVMBuildCondBr(e->builder, BUILD(e, ICmp, LLVMIntEQ, skew, emit_i64(e, 0)), aligned,
                         skewed);
    emit_continue_in(e, aligned);
    stream(e, a->value, a->start, alignment);
    llvm.LLVMBuildBr(e->builder, after);
    emit_continue_in(e, skewed);
}

/* A vector can pass the caches by only if it is aligned, and otherwise goes word by word. Tiles
 * start wherever their array does, which is often at a cache line. */
static void stream_run(const emitter *e, const access *a) {
    LLVMBasicBlockRef after = emit_block(e);
    if (e->f->context->kernel->block_items && a->size * a->type.lanes >= CACHE_LINE)
        stream_if_aligned(e, a, CACHE_LINE, after);
    stream_if_aligned(e, a, JIT_STREAM_ALIGNMENT, after);
    unsigned count = (unsigned)(a->size * a->type.lanes) / sizeof(uint64_t);
    llvm_value words = BUILD(e, BitCast, a->value, emit_integer_type(e, 64, count));
    for (unsigned i = 0; i < count; i++)
        stream(e, lane_of(e, words, count, i),
               emit_address(e, a->start, emit_i64(e, i * sizeof(uint64_t))), 1);
    emit_store(e, a->start, e->run, offsetof(jit_run, streamed));
    emit_store(e, emit_i64(e, a->size), e->run, offsetof(jit_run, streamed_size));
    llvm.LLVMBuildBr(e->builder, after);
    emit_continue_in(e, after);
}

/* Narrow offsets leave their vector a word at a time. Inactive lanes read the first element, which
 * there is if any lane is active, and otherwise a buffer. */
static llvm_value gather_near(const emitter *e, const access *a, llvm_value data, ir_value narrow) {
    ir_type type = ir_type_of(e->f, narrow);
    llvm_value offsets = e->values[narrow];
    if (!a->whole) {
        offsets = BUILD(e, Select, emit_to_i1(e, a->mask, type.lanes), offsets,
                        emit_constant(e, type, 0));
        llvm_value any =
            BUILD(e, ICmp, LLVMIntNE, emit_mask_bits(e, a->mask, type.lanes), emit_i64(e, 0));
        data = BUILD(e, Select, any, data, e->buffers[0]);
    }
    unsigned bits = 8 * kernel_type_size(type.element), each = least(64 / bits, type.lanes);
    llvm_value words =
        BUILD(e, BitCast, offsets, emit_integer_type(e, each * bits, type.lanes / each));
    llvm_value loaded = llvm.LLVMGetPoison(emit_type(e, a->type)), word = NULL;
    for (unsigned i = 0; i < type.lanes; i++) {
        if (i % each == 0) /* frozen, or LLVM would go back to a lane at a time */
            word = BUILD(e, Freeze,
                         BUILD(e, IntCast2, lane_of(e, words, type.lanes / each, i / each),
                               emit_integer_type(e, 64, 1), false));
        llvm_value offset =
            BUILD(e, IntCast2, BUILD(e, LShr, word, emit_i64(e, (uint64_t)(i % each) * bits)),
                  emit_integer_type(e, bits, 1), false);
        offset =
            BUILD(e, IntCast2, offset, emit_integer_type(e, 64, 1), vm_is_signed(type.element));
        llvm_value lane = emit_load(e, emit_type(e, ir_scalar(a->type.element)),
                                    emit_address(e, data, offset), 0);
        loaded = BUILD(e, InsertElement, loaded, lane, emit_i64(e, i));
    }
    return loaded;
}

/* The integers that a GATHER's offsets were widened from, if it is to be spelt out; or 0. */
static ir_value near_offsets(const emitter *e, ir_value v, const access *a) {
    ir_value offsets = ir_operand(e->f, v, 1);
    if (ir_at(e->f, v)->op != IR_GATHER || a->type.lanes == 1 || !is_spelt_out(e, a) ||
        !ir_array(e->f, ir_operand(e->f, v, 0)))
        return 0;
    while (ir_at(e->f, offsets)->op == IR_ANCHOR)
        offsets = ir_operand(e->f, offsets, 0);
    return ir_at(e->f, offsets)->op == KERNEL_OP_CONVERT &&
                   vm_is_integer(emit_operand_type(e, offsets, 0).element)
               ? ir_operand(e->f, offsets, 0)
               : 0;
}

llvm_value emit_accessed(const emitter *e, ir_value v) {
    llvm_value data = e->arrays[ir_at(e->f, ir_operand(e->f, v, 0))->immediate];
    return data ? emit_address(e, data, emit_operand(e, v, 1))
                : BUILD(e, IntToPtr, emit_operand(e, v, 1),
                        emit_pointer_type(e, emit_operand_type(e, v, 1).lanes));
}

llvm_value emit_access(const emitter *e, ir_value v) {
    const ir_instruction *at = ir_at(e->f, v);
    bool stores = at->op == IR_STORE_RUN || at->op == IR_STREAM || at->op == IR_SCATTER;
    access a = {.type = stores ? emit_operand_type(e, v, 2) : at->type,
                .value = stores ? emit_operand(e, v, 2) : NULL};
    a.size = (int64_t)kernel_type_size(a.type.element);
    a.start = emit_accessed(e, v);
    a.mask = emit_operand(e, v, at->count - 1);
    a.whole = ir_equals(e->f, ir_operand(e->f, v, at->count - 1), true);

    if (at->op == IR_STREAM && a.type.lanes == 1 && a.size >= 4) {
        stream(e, BUILD(e, BitCast, a.value, emit_integer_type(e, 8 * a.size, 1)), a.start, 1);
        return NULL;
    }
    if (near_offsets(e, v, &a))
        return gather_near(e, &a, e->arrays[ir_at(e->f, ir_operand(e->f, v, 0))->immediate],
                           near_offsets(e, v, &a));
    if (a.type.lanes == 1 || at->op == IR_GATHER || at->op == IR_SCATTER)
        return move_scattered(e, &a, a.start);
    if (!stores)
        return (a.whole ? load_run : move_part_of_run)(e, &a, (int64_t)at->immediate);
    if (at->op == IR_STREAM && a.size * a.type.lanes >= JIT_STREAM_ALIGNMENT)
        stream_run(e, &a);
    else
        store_run(e, &a, (int64_t)at->immediate);
    return NULL;
}
