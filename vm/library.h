/* The meanings of the LIBRARY opcodes, written once in bytecode for every back end. */
#ifndef VM_LIBRARY_H
#define VM_LIBRARY_H

#include "support/error.h"
#include "vm/module.h"

/* The verified function that stands for an opcode with T as `type`, which for an opcode without a
 * domain is its TYPE operand, or else the type that it pops. It lives as long as the process, and
 * its steps have line 0. NULL, with the error set, if memory runs out. */
const vm_function *vm_library_function(kernel_op op, kernel_type type);

/* The opcodes with an OPERATOR are numbered from KERNEL_OP_SUBGROUP_SCAN. */
enum { VM_COLLECTIVES = KERNEL_OP_GROUP_REDUCE - KERNEL_OP_SUBGROUP_SCAN + 1 };

/* Whether an opcode may be an OPERATOR. KERNEL_OP_CALL stands for a function. */
bool vm_library_combines(kernel_op combine);

/* As vm_library_function, for a scan or a reduction whose operator works on the type. For
 * KERNEL_OP_CALL it is a pattern to copy, whose only call stands for the operator. */
const vm_function *vm_library_collective(kernel_op op, kernel_type type, kernel_op combine);

/* ---- For other bytecode that is built in ---- */

enum { VM_LIBRARY_CODE = 4096 };

typedef struct vm_code {
    char text[VM_LIBRARY_CODE];
} vm_code;

#define VM_WRITE(code, ...) text_append((code)->text, sizeof(code)->text, __VA_ARGS__)

/* Assembles text in which a capital T stands for the type's name, so that 1T is a constant of it,
 * and U and S for the unsigned and signed types of its size. */
kernel_module *vm_library_parse(const char *code, kernel_type type, const char *name);

/* Keeps a module for the life of the process, unless another thread has kept its own there first.
 * Gives the one that is kept, or NULL for NULL. */
kernel_module *vm_library_keep(_Atomic(kernel_module *) *kept, kernel_module *made);

#endif
