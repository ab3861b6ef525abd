/* Turns the LLVM IR of device code into bytecode.
 *
 * The IR is clang's for nvptx64, not yet optimised:
 *     -O2 -Xclang -disable-llvm-passes -Xclang -disable-lifetime-markers -gline-tables-only
 *     -fno-discard-value-names -ffp-contract=on (or off)
 *
 * Device headers reach an opcode by calling a function named __kc_OPCODE, which needs C linkage and
 * no body. The type T may follow, after two underscores, and so may an operator: __kc_min__u32,
 * __kc_barrier, __kc_group_reduce__add__i32. The arguments are what the opcode pops, after the
 * axis, or the order and the scope, as constants. Integers are converted as need be. Atomics are
 * clang's __atomic builtins, and printf is its own. __kc_assert takes a condition and a literal.
 * An instruction's line is that of the innermost function around it that is not `nodebug`. */
#ifndef CUDA_TRANSLATE_H
#define CUDA_TRANSLATE_H

#include "kernelcast.h"

#include <llvm-c/Core.h>

typedef struct cuda_options {
    const char *source; /* the file's name, for errors that have no line */
    bool fast_math;
    /* Whether to give a plain module for the other interfaces, in place of an image. A pointer is
     * then an array parameter of its own name. */
    bool standalone;
} cuda_options;

/* Gives an image or a module in the binary form, which the caller passes to free(). NULL, with the
 * first thing that is unsupported and its line as the last error, on failure. It changes the IR. */
void *cuda_translate(LLVMModuleRef ir, const cuda_options *options, size_t *size);

#endif
