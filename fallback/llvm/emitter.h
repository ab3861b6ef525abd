/* What the parts of the LLVM emitter share. It follows the widened IR and decides nothing about the
 * kernel; all it knows of the processor is which operations need spelling out.
 *
 * Without AVX-512's mask registers, a vector of bools is held as integers of all ones or all zeros
 * that fill a register, which is what comparisons give and blends take. */
#ifndef FALLBACK_LLVM_EMITTER_H
#define FALLBACK_LLVM_EMITTER_H

#include "fallback/jit/runtime.h"
#include "fallback/llvm/functions.h"

typedef LLVMValueRef llvm_value;

typedef struct emitter {
    const ir_function *f;
    LLVMContextRef context;
    LLVMModuleRef module;
    LLVMBuilderRef builder;
    llvm_value function, words, run;
    LLVMBasicBlockRef give_up;
    llvm_value buffers[4];     /* each holds any vector; the first, any arguments too */
    llvm_value *values;        /* by value */
    llvm_value *arrays;        /* by array operand: its data */
    LLVMBasicBlockRef *blocks; /* by LOOP, its head; by IF, its second arm; by END, what follows */
    int rare_depth;
    ir_value guarded; /* the latest GUARD */
} emitter;

/* Adds a function of type jit_entry to the module. */
kernel_status llvm_emit(const ir_function *f, LLVMModuleRef module, const char *name);

/* BUILD(e, Add, a, b) is LLVMBuildAdd, for an unnamed value. */
#define BUILD(e, instruction, ...) llvm.LLVMBuild##instruction((e)->builder, __VA_ARGS__, "")

static inline llvm_value emit_operand(const emitter *e, ir_value v, uint32_t index) {
    return e->values[ir_operand(e->f, v, index)];
}

static inline ir_type emit_operand_type(const emitter *e, ir_value v, uint32_t index) {
    return ir_type_of(e->f, ir_operand(e->f, v, index));
}

/* ---- values.c ---- */

LLVMTypeRef emit_type(const emitter *e, ir_type type);
LLVMTypeRef emit_integer_type(const emitter *e, unsigned bits, unsigned lanes);
LLVMTypeRef emit_pointer_type(const emitter *e, unsigned lanes);

/* Lane i holds first + i * step. */
llvm_value emit_sequence(const emitter *e, ir_type type, uint64_t first, uint64_t step);
llvm_value emit_constant(const emitter *e, ir_type type, uint64_t bits);
llvm_value emit_i64(const emitter *e, uint64_t value);
llvm_value emit_splat(const emitter *e, llvm_value scalar, unsigned lanes);

/* Lane i of the result is lane picks[i] of up to four such vectors, laid end to end. */
llvm_value emit_pick(const emitter *e, const llvm_value *vectors, unsigned count,
                     const uint32_t *picks, unsigned lanes);

/* Between a bool as it is held and LLVM's i1; and a mask as an i64 with a bit for each lane. */
llvm_value emit_to_i1(const emitter *e, llvm_value held, unsigned lanes);
llvm_value emit_from_i1(const emitter *e, llvm_value flags, unsigned lanes);
llvm_value emit_mask_bits(const emitter *e, llvm_value held, unsigned lanes);

/* Unaligned, at a byte offset. */
llvm_value emit_address(const emitter *e, llvm_value base, llvm_value offset);
llvm_value emit_load(const emitter *e, LLVMTypeRef type, llvm_value base, int64_t offset);
void emit_store(const emitter *e, llvm_value value, llvm_value base, int64_t offset);

/* `overloads` are the types that complete the intrinsic's name. */
llvm_value emit_intrinsic(const emitter *e, const char *name, size_t overload_count,
                          LLVMTypeRef *overloads, unsigned count, llvm_value *arguments);

/* Calls a C function whose arguments are pointers or 64-bit integers, and takes an i64 back. */
llvm_value emit_call(const emitter *e, void (*function)(void), unsigned count,
                     llvm_value *arguments);
#define EMIT_CALL(e, function, ...)                                                   \
    emit_call(e, (void (*)(void))(function), COUNT_OF(((llvm_value[]){__VA_ARGS__})), \
              (llvm_value[]){__VA_ARGS__})

void emit_metadata(const emitter *e, llvm_value instruction, const char *kind, size_t count,
                   LLVMMetadataRef *fields);

LLVMBasicBlockRef emit_block(const emitter *e);
void emit_continue_in(const emitter *e, LLVMBasicBlockRef block);

/* ---- arithmetic.c, memory.c and atomics.c ---- */

/* The addresses that an instruction's array and offsets make. */
llvm_value emit_accessed(const emitter *e, ir_value v);

llvm_value emit_arithmetic(const emitter *e, ir_value v);
llvm_value emit_access(const emitter *e, ir_value v);
llvm_value emit_update(const emitter *e, ir_value v);

#endif
