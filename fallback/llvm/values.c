/* Types, constants and calls in LLVM's terms. */
#include "fallback/llvm/emitter.h"

#include <string.h>

static LLVMTypeRef with_lanes(LLVMTypeRef element, unsigned lanes) {
    return lanes > 1 ? llvm.LLVMVectorType(element, lanes) : element;
}

LLVMTypeRef emit_integer_type(const emitter *e, unsigned bits, unsigned lanes) {
    return with_lanes(llvm.LLVMIntTypeInContext(e->context, bits), lanes);
}

LLVMTypeRef emit_pointer_type(const emitter *e, unsigned lanes) {
    return with_lanes(llvm.LLVMPointerTypeInContext(e->context, 0), lanes);
}

static unsigned lane_bits(ir_type type) {
    if (type.element != KERNEL_BOOL)
        return 8 * kernel_type_size(type.element);
    if (type.lanes == 1 || vm_cpu_isa() == VM_AVX512)
        return 1;
    unsigned bytes = vm_vector_bytes(vm_cpu_isa()) / type.lanes;
    return 8 * (bytes < 1 ? 1 : bytes > 8 ? 8 : bytes);
}

LLVMTypeRef emit_type(const emitter *e, ir_type type) {
    if (!vm_is_float(type.element))
        return emit_integer_type(e, lane_bits(type), type.lanes);
    return with_lanes(type.element == KERNEL_F32 ? llvm.LLVMFloatTypeInContext(e->context)
                                                 : llvm.LLVMDoubleTypeInContext(e->context),
                      type.lanes);
}

llvm_value emit_sequence(const emitter *e, ir_type type, uint64_t first, uint64_t step) {
    unsigned bits = lane_bits(type);
    llvm_value lanes[2 * JIT_MAX_LANES];
    for (unsigned i = 0; i == 0 || i < type.lanes; i++)
        lanes[i] = llvm.LLVMConstInt(emit_integer_type(e, bits, 1),
                                     (first + i * step) & UINT64_MAX >> (64 - bits), false);
    llvm_value integers = type.lanes > 1 ? llvm.LLVMConstVector(lanes, type.lanes) : lanes[0];
    return BUILD(e, BitCast, integers, emit_type(e, type));
}

llvm_value emit_constant(const emitter *e, ir_type type, uint64_t bits) {
    return emit_sequence(e, type, type.element == KERNEL_BOOL ? 0 - bits : bits, 0);
}

llvm_value emit_i64(const emitter *e, uint64_t value) {
    return emit_constant(e, ir_scalar(KERNEL_I64), value);
}

llvm_value emit_splat(const emitter *e, llvm_value scalar, unsigned lanes) {
    if (lanes == 1)
        return scalar;
    llvm_value empty = llvm.LLVMGetPoison(with_lanes(llvm.LLVMTypeOf(scalar), lanes));
    return BUILD(e, ShuffleVector, BUILD(e, InsertElement, empty, scalar, emit_i64(e, 0)), empty,
                 emit_constant(e, (ir_type){KERNEL_I32, lanes}, 0));
}

llvm_value emit_pick(const emitter *e, const llvm_value *vectors, unsigned count,
                     const uint32_t *picks, unsigned lanes) {
    llvm_value none = llvm.LLVMGetPoison(llvm.LLVMTypeOf(vectors[0])), halves[2],
               numbers[JIT_MAX_LANES];
    llvm_value in_order = emit_sequence(e, (ir_type){KERNEL_I32, 2 * lanes}, 0, 1);
    for (unsigned i = 0; i < 4; i += 2)
        halves[i / 2] = BUILD(e, ShuffleVector, i < count ? vectors[i] : none,
                              i + 1 < count ? vectors[i + 1] : none, in_order);
    for (unsigned i = 0; i < lanes; i++)
        numbers[i] = emit_constant(e, ir_scalar(KERNEL_I32), picks[i]);
    return BUILD(e, ShuffleVector, halves[0], halves[1], llvm.LLVMConstVector(numbers, lanes));
}

llvm_value emit_to_i1(const emitter *e, llvm_value held, unsigned lanes) {
    ir_type type = {KERNEL_BOOL, lanes};
    return lane_bits(type) == 1 ? held
                                : BUILD(e, ICmp, LLVMIntSLT, held, emit_constant(e, type, 0));
}

llvm_value emit_from_i1(const emitter *e, llvm_value flags, unsigned lanes) {
    return BUILD(e, IntCast2, flags, emit_type(e, (ir_type){KERNEL_BOOL, lanes}), true);
}

llvm_value emit_mask_bits(const emitter *e, llvm_value held, unsigned lanes) {
    llvm_value bits = BUILD(e, BitCast, emit_to_i1(e, held, lanes), emit_integer_type(e, lanes, 1));
    return BUILD(e, IntCast2, bits, emit_integer_type(e, 64, 1), false);
}

llvm_value emit_address(const emitter *e, llvm_value base, llvm_value offset) {
    return BUILD(e, GEP2, emit_integer_type(e, 8, 1), base, &offset, 1);
}

llvm_value emit_load(const emitter *e, LLVMTypeRef type, llvm_value base, int64_t offset) {
    llvm_value load =
        BUILD(e, Load2, type, offset ? emit_address(e, base, emit_i64(e, offset)) : base);
    llvm.LLVMSetAlignment(load, 1);
    return load;
}

void emit_store(const emitter *e, llvm_value value, llvm_value base, int64_t offset) {
    llvm_value address = offset ? emit_address(e, base, emit_i64(e, offset)) : base;
    llvm.LLVMSetAlignment(llvm.LLVMBuildStore(e->builder, value, address), 1);
}

llvm_value emit_intrinsic(const emitter *e, const char *name, size_t overload_count,
                          LLVMTypeRef *overloads, unsigned count, llvm_value *arguments) {
    llvm_value function = llvm.LLVMGetIntrinsicDeclaration(
        e->module, llvm.LLVMLookupIntrinsicID(name, strlen(name)), overloads, overload_count);
    return BUILD(e, Call2, llvm.LLVMGlobalGetValueType(function), function, arguments, count);
}

llvm_value emit_call(const emitter *e, void (*function)(void), unsigned count,
                     llvm_value *arguments) {
    LLVMTypeRef types[7];
    for (unsigned i = 0; i < count; i++)
        types[i] = llvm.LLVMTypeOf(arguments[i]);
    llvm_value address =
        BUILD(e, IntToPtr, emit_i64(e, (uintptr_t)function), emit_pointer_type(e, 1));
    return BUILD(e, Call2, llvm.LLVMFunctionType(emit_integer_type(e, 64, 1), types, count, false),
                 address, arguments, count);
}

void emit_metadata(const emitter *e, llvm_value instruction, const char *kind, size_t count,
                   LLVMMetadataRef *fields) {
    LLVMMetadataRef node = llvm.LLVMMDNodeInContext2(e->context, fields, count);
    llvm.LLVMSetMetadata(instruction, llvm.LLVMGetMDKindIDInContext(e->context, kind, strlen(kind)),
                         llvm.LLVMMetadataAsValue(e->context, node));
}

LLVMBasicBlockRef emit_block(const emitter *e) {
    return llvm.LLVMAppendBasicBlockInContext(e->context, e->function, "");
}

void emit_continue_in(const emitter *e, LLVMBasicBlockRef block) {
    llvm.LLVMMoveBasicBlockAfter(block, llvm.LLVMGetInsertBlock(e->builder));
    llvm.LLVMPositionBuilderAtEnd(e->builder, block);
}
