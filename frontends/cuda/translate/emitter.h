/* What the files that write a kernel's bytecode share. An integer is held in the signed type that
 * fits it, and if its width is odd the bits above that are anything. */
#ifndef CUDA_EMITTER_H
#define CUDA_EMITTER_H

#include "frontends/cuda/translate/roots.h"

typedef struct parameter {
    cuda_binding binding;
    kernel_type type;
    const char *name;
    root *array; /* NULL for a scalar, and for the table */
    kernel_variable variable;
} parameter;

typedef struct slot {
    kernel_variable variable;
    bool is_inlined;    /* it has no variable, and is computed where it is used */
    uint8_t depth;      /* of the expression that this takes */
    kernel_label label; /* of the block that it starts */
} slot;

/* Variables of one type for values that do not outlive their block. */
typedef struct temporaries {
    VECTOR(kernel_variable) all;
    uint32_t used;
} temporaries;

typedef struct emitter {
    translation *t;
    memory_map *m;
    kernel_builder *b;
    kernel_function kernel;
    listing code;
    slot *slots; /* by instruction */
    VECTOR(parameter) parameters;
    name_set names;
    kernel_variable table;
    temporaries temporaries[KERNEL_F64 + 1];
} emitter;

/* ---- emit.c ---- */

void cuda_emit_kernel(translation *t);
kernel_variable cuda_temporary(emitter *e, kernel_type type);

/* Pushes a value as it is held. */
void cuda_push(emitter *e, LLVMValueRef value);

/* ---- operations.c ---- */

/* Pushes a value in another type. An integer is read as signed if that type is. */
void cuda_push_as(emitter *e, LLVMValueRef value, kernel_type type);

/* Each changes the type of the top of the stack: keeping its value, and keeping its bits. */
void cuda_convert(emitter *e, kernel_type from, kernel_type to);
void cuda_reinterpret(emitter *e, kernel_type from, kernel_type to);

/* Writes an instruction that is no phi or terminator, which leaves any value on the stack. */
void cuda_emit_operation(emitter *e, LLVMValueRef at);

/* Whether it cannot trap, and has no effect. */
bool cuda_is_pure(const emitter *e, LLVMValueRef at);

/* ---- memory.c ---- */

void cuda_emit_access(emitter *e, LLVMValueRef call);
void cuda_emit_block_access(emitter *e, LLVMValueRef call);

/* ---- lookup.c ---- */

void cuda_emit_locate(emitter *e, LLVMValueRef call);
void cuda_emit_bound(emitter *e, LLVMValueRef call);

/* Writes the body of t->lookup, if any kernel has called it. */
void cuda_emit_lookup(translation *t);

/* ---- parameters.c ---- */

/* Declares the kernel's parameters and arrays, and lists their bindings. */
void cuda_declare_parameters(emitter *e);
const parameter *cuda_find_parameter(const emitter *e, cuda_binding binding);

#endif
