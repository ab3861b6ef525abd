/* Describes LLVM's accesses to memory. */
#include "frontends/cuda/translate/roots.h"

enum { WIDEST_ELEMENT = 8 };

static unsigned grain_of(uint64_t numbers) {
    numbers |= WIDEST_ELEMENT;
    return (unsigned)(numbers & -numbers);
}

/* A number whose trailing zeros the value is sure to have. */
static uint64_t known_factor(LLVMValueRef value) {
    if (LLVMIsAConstantInt(value))
        return LLVMConstIntGetZExtValue(value);
    bool is_product = LLVMIsAInstruction(value) && LLVMGetInstructionOpcode(value) == LLVMMul;
    for (unsigned side = 0; is_product && side < 2; side++)
        if (LLVMIsAConstantInt(LLVMGetOperand(value, side)))
            return (uint64_t)cuda_constant(value, side);
    return 1;
}

static uint64_t alignment_of_argument(LLVMValueRef call, unsigned number) {
    unsigned kind = cuda_attribute("align");
    LLVMAttributeRef alignment = LLVMGetCallSiteEnumAttribute(call, number + 1, kind);
    return alignment ? LLVMGetEnumAttributeValue(alignment) : 1;
}

static memory_use block_access(LLVMValueRef call) {
    memory_use a = {.pointer = LLVMGetOperand(call, 0),
                    .source = LLVMIsAMemSetInst(call) ? NULL : LLVMGetOperand(call, 1),
                    .length = LLVMGetOperand(call, 2),
                    .site.op = KERNEL_OP_STORE};
    a.grain = grain_of(known_factor(a.length) | alignment_of_argument(call, 0) |
                       (a.source ? alignment_of_argument(call, 1) : 0));
    return a;
}

kernel_order cuda_order_of(LLVMAtomicOrdering ordering) {
    switch (ordering) {
    case LLVMAtomicOrderingAcquire: return KERNEL_ACQUIRE;
    case LLVMAtomicOrderingRelease: return KERNEL_RELEASE;
    case LLVMAtomicOrderingAcquireRelease: return KERNEL_ACQ_REL;
    case LLVMAtomicOrderingSequentiallyConsistent: return KERNEL_SEQ_CST;
    default: return KERNEL_RELAXED;
    }
}

static kernel_op operation_of(LLVMValueRef instruction) {
    static const kernel_op updates[] = {
        [LLVMAtomicRMWBinOpXchg] = KERNEL_OP_ATOMIC_EXCHANGE,
        [LLVMAtomicRMWBinOpAdd] = KERNEL_OP_ATOMIC_ADD,
        [LLVMAtomicRMWBinOpSub] = KERNEL_OP_ATOMIC_SUB,
        [LLVMAtomicRMWBinOpAnd] = KERNEL_OP_ATOMIC_AND,
        [LLVMAtomicRMWBinOpOr] = KERNEL_OP_ATOMIC_OR,
        [LLVMAtomicRMWBinOpXor] = KERNEL_OP_ATOMIC_XOR,
        [LLVMAtomicRMWBinOpMax] = KERNEL_OP_ATOMIC_MAX,
        [LLVMAtomicRMWBinOpMin] = KERNEL_OP_ATOMIC_MIN,
        [LLVMAtomicRMWBinOpUMax] = KERNEL_OP_ATOMIC_MAX,
        [LLVMAtomicRMWBinOpUMin] = KERNEL_OP_ATOMIC_MIN,
        [LLVMAtomicRMWBinOpFAdd] = KERNEL_OP_ATOMIC_ADD,
        [LLVMAtomicRMWBinOpFSub] = KERNEL_OP_ATOMIC_SUB,
    };
    if (LLVMIsAAtomicCmpXchgInst(instruction))
        return KERNEL_OP_ATOMIC_CAS;
    if (LLVMIsAAtomicRMWInst(instruction)) {
        size_t update = LLVMGetAtomicRMWBinOp(instruction);
        return update < COUNT_OF(updates) ? updates[update] : 0;
    }
    bool is_atomic = LLVMGetOrdering(instruction) != LLVMAtomicOrderingNotAtomic;
    if (LLVMIsALoadInst(instruction))
        return is_atomic ? KERNEL_OP_ATOMIC_LOAD : KERNEL_OP_LOAD;
    return is_atomic ? KERNEL_OP_ATOMIC_STORE : KERNEL_OP_STORE;
}

static bool compares_unsigned(LLVMValueRef instruction) {
    return LLVMIsAAtomicRMWInst(instruction) &&
           (LLVMGetAtomicRMWBinOp(instruction) == LLVMAtomicRMWBinOpUMax ||
            LLVMGetAtomicRMWBinOp(instruction) == LLVMAtomicRMWBinOpUMin);
}

memory_use cuda_access_of(translation *t, LLVMValueRef instruction) {
    if (LLVMIsAMemIntrinsic(instruction))
        return block_access(instruction);
    bool is_load = LLVMIsALoadInst(instruction), is_store = LLVMIsAStoreInst(instruction);
    bool is_swap = LLVMIsAAtomicCmpXchgInst(instruction);
    if (!is_load && !is_store && !is_swap && !LLVMIsAAtomicRMWInst(instruction))
        return (memory_use){0};
    LLVMValueRef value = is_load ? instruction : LLVMGetOperand(instruction, !is_store);
    memory_use a = {.pointer = LLVMGetOperand(instruction, is_store),
                    .value = cuda_is_pointer(value) ? t->i64 : LLVMTypeOf(value)};
    a.grain = grain_of(LLVMStoreSizeOfType(t->layout, a.value) | LLVMGetAlignment(instruction));
    a.site = (site){.op = operation_of(instruction),
                    .type = cuda_type_of(a.value),
                    .order = cuda_order_of(is_swap ? LLVMGetCmpXchgSuccessOrdering(instruction)
                                                   : LLVMGetOrdering(instruction)),
                    .is_volatile = LLVMGetVolatile(instruction)};
    if (compares_unsigned(instruction))
        a.site.type = vm_unsigned(a.site.type);
    if (!a.site.op)
        cuda_refuse(t, instruction, "this kind of atomic operation is not supported");
    return a;
}
