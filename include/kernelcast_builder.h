/* Makes a module from a program rather than from text. This is `out[i] = i`:
 *
 *     kernel_builder *b = kernel_builder_create("iota.py");
 *     kernel_function iota = kernel_declare_kernel(b, "iota", false);
 *     kernel_variable out = kernel_add_parameter(b, iota, "out", KERNEL_I64, 1);
 *     kernel_begin_body(b, iota);
 *     kernel_emit_get(b, out);
 *     kernel_emit_index(b, KERNEL_OP_GLOBAL_ID, 0);
 *     kernel_emit(b, KERNEL_OP_DUP);
 *     kernel_emit(b, KERNEL_OP_STORE);
 *     kernel_end_body(b);
 *     kernel_module *module = kernel_builder_finish(b);
 *
 * Errors are sticky: after the first, calls do nothing, and kernel_builder_finish reports it. A
 * NULL builder counts as failed, so that one check at the end covers everything. Strings passed in
 * are copied. A builder is for one thread at a time. */
#ifndef KERNELCAST_BUILDER_H
#define KERNELCAST_BUILDER_H

#include "kernelcast.h"
#include "kernelcast_opcodes.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct kernel_builder kernel_builder;

/* Handles are plain values that need no freeing, and mean something only to the builder that gave
 * them. A zeroed one is never valid. */
typedef struct kernel_function {
    uint32_t id;
} kernel_function;

typedef struct kernel_variable {
    uint32_t function, id;
} kernel_variable;

typedef struct kernel_region {
    uint32_t function, id;
} kernel_region;

typedef struct kernel_label {
    uint32_t function, id;
} kernel_label;

/* ---- The module ---- */

/* `source` is the file that lines count in, as errors will name it. */
KERNEL_API kernel_builder *kernel_builder_create(const char *source);

/* Verifies the module and gives it; or gives NULL, with the first error in kernel_last_error().
 * Either way it frees the builder. */
KERNEL_API kernel_module *kernel_builder_finish(kernel_builder *builder);

/* Abandons a module. NULL is allowed. */
KERNEL_API void kernel_builder_free(kernel_builder *builder);

/* The line, from 1, of the declarations and instructions that follow. */
KERNEL_API void kernel_builder_line(kernel_builder *builder, int line);

/* The file that the lines which follow count in. In a module with several, all lines are below
 * KERNEL_MAX_LINE. */
#define KERNEL_MAX_LINE 1000000
KERNEL_API void kernel_builder_source(kernel_builder *builder, const char *source);

/* With 1, errors at run time count indices, dimensions and work-items from 1. The code does not. */
KERNEL_API void kernel_builder_origin(kernel_builder *builder, int origin);

/* ---- Declarations, which may come at any time, even in the middle of a body ---- */

KERNEL_API kernel_function kernel_declare_kernel(kernel_builder *builder, const char *name,
                                                 bool fast_math);
KERNEL_API kernel_function kernel_declare_function(kernel_builder *builder, const char *name);

/* A C function that kernel_bind_function will supply. It has no body. */
KERNEL_API kernel_function kernel_declare_host(kernel_builder *builder, const char *name);

/* A rank of 0 makes a scalar, and any other a reference to an array. A function's parameters come
 * before its variables. A NULL name asks for one that nothing else in the function has. */
KERNEL_API kernel_variable kernel_add_parameter(kernel_builder *builder, kernel_function function,
                                                const char *name, kernel_type type, int rank);
KERNEL_API kernel_variable kernel_add_variable(kernel_builder *builder, kernel_function function,
                                               const char *name, kernel_type type, int rank);
KERNEL_API void kernel_add_result(kernel_builder *builder, kernel_function function,
                                  kernel_type type, int rank);

/* Moves a parameter or variable that is a reference out of global space. A kernel's parameter in
 * local space is sized at launch, with kernel_bind_local. */
KERNEL_API void kernel_set_space(kernel_builder *builder, kernel_variable reference,
                                 kernel_space space);
KERNEL_API void kernel_add_result_in(kernel_builder *builder, kernel_function function,
                                     kernel_space space, kernel_type type, int rank);

/* Each adds an array to a kernel, before or after its variables. One in local or private space
 * starts at zero. A constant one is in global space, and is a copy of `elements`. */
KERNEL_API kernel_variable kernel_add_array(kernel_builder *builder, kernel_function kernel,
                                            const char *name, kernel_space space, kernel_type type,
                                            int rank, const int64_t *extent);
KERNEL_API kernel_variable kernel_add_constant(kernel_builder *builder, kernel_function kernel,
                                               const char *name, kernel_view elements);

/* ---- Bodies: one at a time, in any order ---- */

KERNEL_API void kernel_begin_body(kernel_builder *builder, kernel_function function);
KERNEL_API void kernel_end_body(kernel_builder *builder);

/* An opcode with no operand: KERNEL_OP_ADD, _LOAD, _RETURN, _ELSE, a region's _END, and so on. */
KERNEL_API void kernel_emit(kernel_builder *builder, kernel_op op);

/* An opcode with an axis, a dimension or a count, such as KERNEL_OP_GLOBAL_ID, _EXTENT or _VLOAD;
 * with a type, such as _CONVERT; and with a string, such as _PRINT. */
KERNEL_API void kernel_emit_index(kernel_builder *builder, kernel_op op, int index);
KERNEL_API void kernel_emit_type(kernel_builder *builder, kernel_op op, kernel_type type);
KERNEL_API void kernel_emit_string(kernel_builder *builder, kernel_op op, const char *string);

/* An atomic, or KERNEL_OP_FENCE. */
KERNEL_API void kernel_emit_ordered(kernel_builder *builder, kernel_op op, kernel_order order,
                                    kernel_scope scope);

/* A scan or a reduction, with an opcode such as KERNEL_OP_ADD, or with a function of two values. */
KERNEL_API void kernel_emit_collective(kernel_builder *builder, kernel_op op, kernel_op combine);
KERNEL_API void kernel_emit_collective_call(kernel_builder *builder, kernel_op op,
                                            kernel_function combine);

/* Constants. An integer must fit its type, which may be bool. A float is rounded to the nearest f32
 * or f64, and must not overflow. Bits are any scalar's, in the low bytes with zeros above. */
KERNEL_API void kernel_emit_int(kernel_builder *builder, kernel_type type, int64_t value);
KERNEL_API void kernel_emit_float(kernel_builder *builder, kernel_type type, double value);
KERNEL_API void kernel_emit_bits(kernel_builder *builder, kernel_type type, uint64_t bits);

KERNEL_API void kernel_emit_get(kernel_builder *builder, kernel_variable variable);
KERNEL_API void kernel_emit_set(kernel_builder *builder, kernel_variable variable);

/* The callee need only be declared: its signature and body may come later. */
KERNEL_API void kernel_emit_call(kernel_builder *builder, kernel_function callee);

/* ---- Tiles ---- */

#define KERNEL_MAX_TILE (1 << 20) /* elements */

/* Each extent is a power of two. A rank of 0 is a scalar's. */
typedef struct kernel_shape {
    int rank;
    int64_t extent[KERNEL_MAX_RANK];
} kernel_shape;

/* Makes a tile of a parameter or variable that was added as a scalar. */
KERNEL_API void kernel_set_shape(kernel_builder *builder, kernel_variable variable,
                                 kernel_shape shape);
KERNEL_API void kernel_add_tile_result(kernel_builder *builder, kernel_function function,
                                       kernel_type type, kernel_shape shape);

/* An opcode with a shape, such as KERNEL_OP_TILE_LOAD or _RESHAPE. */
KERNEL_API void kernel_emit_shape(kernel_builder *builder, kernel_op op, kernel_shape shape);

/* KERNEL_OP_REDUCE or _SCAN, with an opcode such as KERNEL_OP_ADD. */
KERNEL_API void kernel_emit_along(kernel_builder *builder, kernel_op op, kernel_op combine,
                                  int dimension);

KERNEL_API void kernel_emit_permute(kernel_builder *builder, int rank, const int *order);
KERNEL_API void kernel_emit_mma(kernel_builder *builder, kernel_precision precision);

/* ---- Structured control flow ---- */

/* Opens a region with KERNEL_OP_BLOCK, _LOOP or _IF. Emitting KERNEL_OP_END closes it. */
KERNEL_API kernel_region kernel_emit_region(kernel_builder *builder, kernel_op op);

/* Leaves an open region: always, or if the bool that it pops is true. */
KERNEL_API void kernel_emit_break(kernel_builder *builder, kernel_region region);
KERNEL_API void kernel_emit_break_if(kernel_builder *builder, kernel_region region);

/* ---- Labels and jumps ----
 *
 * Any graph of jumps will do, and regions may be mixed in: kernel_end_body turns it all into
 * regions and breaks. In a body with labels, values travel in variables: keep the stack empty at
 * each label, jump and edge of a region, but for a condition. What nothing reaches is dropped. */

/* A label for the current body. If anything jumps to it, it must be placed, once. */
KERNEL_API kernel_label kernel_add_label(kernel_builder *builder);
KERNEL_API void kernel_emit_label(kernel_builder *builder, kernel_label label);

/* Goes to a label: always, or if the bool that it pops is true. */
KERNEL_API void kernel_emit_jump(kernel_builder *builder, kernel_label label);
KERNEL_API void kernel_emit_jump_if(kernel_builder *builder, kernel_label label);

/* Keeps the current body's code in the order that it is emitted in, with a loop running from a
 * label to the last jump back to it. Work-items then meet again where they would in structured
 * source, which barriers rely on. It has no effect if a jump enters such a loop at its side. */
KERNEL_API void kernel_keep_order(kernel_builder *builder);

#ifdef __cplusplus
}
#endif

#endif
