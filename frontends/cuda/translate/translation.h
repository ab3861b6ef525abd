/* What the steps of a translation share. Each kernel is rewritten within LLVM's IR until it has
 * only scalars, and is then written out as bytecode:
 *
 *   prepare    inlines every call, and turns printf and assert into primitives;
 *   scalars    turns arguments into primitives, and structs and vectors into their members;
 *   idioms     fits spin locks, polls and loops of compare-and-swap to a block in lockstep;
 *   indices    finds global ids, and computes indices in 64 bits;
 *   roots      finds the arrays that each pointer may point into, and their elements;
 *   pointers   turns each pointer into a root's number and an index, and its uses into accesses;
 *   emit       writes the result, with the help of operations, memory and parameters.
 *
 * A primitive is a call that stands for something LLVM has no instruction for. Errors are sticky:
 * after the first, steps go on harmlessly, and the pipeline stops between them. */
#ifndef CUDA_TRANSLATION_H
#define CUDA_TRANSLATION_H

#include "frontends/cuda/image.h"
#include "frontends/cuda/translate/translate.h"
#include "kernelcast_builder.h"
#include "support/error.h"
#include "support/vector.h"
#include "vm/module.h"

#include <llvm-c/Target.h>

/* The operands that say where an access is. In the heap, the index is from `first` up to `end`. */
enum { PLACE_SITE, PLACE_ROOT, PLACE_INDEX, PLACE_FIRST, PLACE_END, PLACE_OPERANDS };

typedef enum primitive {
    PRIMITIVE_PARAMETER, /* (kind, is_variable, source, offset, size), as in cuda_binding */
    PRIMITIVE_ACCESS,    /* (place, bit, operands...) */
    PRIMITIVE_FILL,      /* (place, count, element) */
    PRIMITIVE_COPY,      /* (place, count, source's place) */
    PRIMITIVE_LOCATE,    /* (address), which gives the position of its bounds in the table */
    PRIMITIVE_BOUND,     /* (position) */
    PRIMITIVE_ASSERT,    /* (string, condition) */
    PRIMITIVE_PRINT,     /* (string, values...) */
    PRIMITIVES,
} primitive;

typedef VECTOR(const char *) name_set;

typedef struct translated_kernel {
    LLVMValueRef function;
    struct memory_map *memory;
    const char *symbol, *name;
    VECTOR(cuda_binding) bindings;
    VECTOR(cuda_deposit) deposits;
    uint64_t shared_bytes, deposited_bytes;
} translated_kernel;

typedef struct translation {
    arena memory;
    const cuda_options *options;
    bool failed;

    LLVMModuleRef ir;
    LLVMContextRef context;
    LLVMTargetDataRef layout;
    LLVMBuilderRef build;
    LLVMTypeRef i1, i8, i32, i64;
    LLVMValueRef primitives[PRIMITIVES];
    VECTOR(const char *) strings;
    VECTOR(LLVMValueRef) variables; /* the globals in global memory, by their number in the image */

    kernel_builder *out;
    kernel_function lookup; /* of an address in the table of allocations, once that is needed */
    VECTOR(translated_kernel) kernels;
    name_set names;            /* of the module's functions */
    translated_kernel *kernel; /* the one that a step is working on */
    LLVMValueRef function;     /* its own */
} translation;

/* ---- translation.c ---- */

/* Fails at an instruction's line, or else at the kernel's. */
void cuda_refuse(translation *t, LLVMValueRef at, const char *format, ...) PRINTF_LIKE(3);
bool cuda_has_failed(translation *t);

/* Runs a pipeline of LLVM's passes on the module. */
void cuda_run_passes(translation *t, const char *passes);

/* A function's instructions, in order, as they are now. */
typedef struct listing {
    uint32_t count;
    LLVMValueRef *at;
    struct listed *sorted;
} listing;

listing cuda_list(translation *t, LLVMValueRef function);

/* The value's place in the listing, or its count if it is not there. */
uint32_t cuda_find(const listing *l, LLVMValueRef value);

/* The place at which a terminator's successor starts. */
uint32_t cuda_find_successor(const listing *l, LLVMValueRef terminator, unsigned number);

/* The innermost loop around a place, going by the listing's order: where it starts, and the
 * terminator that jumps back there. */
bool cuda_find_loop(const listing *l, uint32_t place, uint32_t *first, uint32_t *latch);

LLVMValueRef cuda_i32(const translation *t, int64_t value);
LLVMValueRef cuda_i64(const translation *t, int64_t value);
int64_t cuda_constant(LLVMValueRef instruction, unsigned operand);
bool cuda_is_pointer(LLVMValueRef value);
void cuda_build_after(translation *t, LLVMValueRef instruction);
void cuda_replace(LLVMValueRef instruction, LLVMValueRef by);

LLVMValueRef cuda_call(translation *t, LLVMValueRef callee, LLVMTypeRef result,
                       LLVMValueRef *arguments, unsigned count);
LLVMValueRef cuda_parameter(translation *t, LLVMTypeRef type, cuda_binding binding);
cuda_binding cuda_binding_of(LLVMValueRef parameter);
bool cuda_is_primitive(const translation *t, LLVMValueRef value, primitive which);

void cuda_add_attribute(translation *t, LLVMValueRef function, const char *name);
void cuda_remove_attribute(LLVMValueRef function, const char *name);
unsigned cuda_attribute(const char *name);

/* Lets LLVM drop a call whose value is unused. */
void cuda_mark_pure(translation *t, LLVMValueRef call);

/* The name of the function that a value calls, or "". */
const char *cuda_callee(LLVMValueRef value);
bool cuda_calls(LLVMValueRef value, const char *prefix);

/* The signed type that holds an integer, or the float or bool; 0 for any other type. */
kernel_type cuda_type_of(LLVMTypeRef type);

/* What a call of __kc_OPCODE names. `op` is 0 for any other value. */
typedef struct opcode_call {
    kernel_op op, combine;
    kernel_type type;
} opcode_call;

opcode_call cuda_opcode_call(LLVMValueRef value);
bool cuda_involves_others(kernel_op op);
bool cuda_is_pure_opcode(kernel_op op);

/* ---- layout.c ---- */

bool cuda_is_shared(LLVMValueRef pointer);

/* The type of a kernel's argument that is a struct passed by value, or NULL. */
LLVMTypeRef cuda_type_by_value(const translation *t, unsigned argument);

/* A struct, an array or a vector, or a part of one at an offset in bytes. */
typedef struct member {
    LLVMTypeRef type;
    uint64_t offset;
} member;

bool cuda_is_compound(LLVMTypeRef type);
unsigned cuda_member_count(LLVMTypeRef type);
member cuda_member(const translation *t, member whole, unsigned number);

/* One index of a getelementptr, as bytes: `index`, or 1 if that is NULL, times `scale`. */
typedef struct term {
    LLVMValueRef index;
    int64_t scale;
} term;

/* Gives term `number`, from 1, and moves `type` on, which starts as NULL. */
term cuda_next_term(const translation *t, LLVMValueRef address, int number, LLVMTypeRef *type);

/* ---- names.c ---- */

/* A symbol's name in the source, without a function's signature or a variable's scope. */
const char *cuda_source_name(translation *t, LLVMValueRef value);

/* A name for the bytecode that is like the one wanted, and is new to the set, which it joins. */
const char *cuda_claim_name(translation *t, name_set *taken, const char *wanted);

/* The scalar type that a kernel's argument has, or points to, in its debug information; or 0. */
kernel_type cuda_declared_type(const translation *t, uint32_t argument);

/* ---- The steps ---- */

void cuda_inline_calls(translation *t);
void cuda_lower_printf(translation *t);
void cuda_clamp_shifts(translation *t);
void cuda_lower_literals(translation *t);
void cuda_check_calls(translation *t);

void cuda_lower_arguments(translation *t);
void cuda_split_values(translation *t);
void cuda_forward_members(translation *t);
void cuda_expand_constants(translation *t);

bool cuda_may_lock(translation *t, LLVMValueRef instruction);
void cuda_mend_locks(translation *t);
void cuda_mark_atomic_reads(translation *t);

void cuda_widen_indices(translation *t);

/* ---- image.c ---- */

/* A variable's number in the image. */
uint32_t cuda_variable_number(const translation *t, LLVMValueRef global);
void cuda_list_variables(translation *t);

/* A variable's initial bytes, with room for whole elements; NULL if they hold an address. */
void *cuda_initial_bytes(translation *t, LLVMValueRef global);

void *cuda_write_image(translation *t, const void *module, size_t module_size, size_t *size);

#endif
