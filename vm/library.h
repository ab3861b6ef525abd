/* The meanings of the LIBRARY opcodes, written once in bytecode for every back end. */
#ifndef VM_LIBRARY_H
#define VM_LIBRARY_H

#include "vm/module.h"

/* The verified function that stands for an opcode with T as `type`, which for an opcode without a
 * domain is the type that it pops. It lives as long as the process, and its steps have line 0.
 * NULL, with the error set, if memory runs out. */
const vm_function *vm_library_function(kernel_op op, kernel_type type);

/* The opcodes with an OPERATOR are numbered from KERNEL_OP_SUBGROUP_SCAN. */
enum { VM_COLLECTIVES = KERNEL_OP_GROUP_REDUCE - KERNEL_OP_SUBGROUP_SCAN + 1 };

/* Whether an opcode may be an OPERATOR. KERNEL_OP_CALL stands for a function. */
bool vm_library_combines(kernel_op combine);

/* As vm_library_function, for a scan or a reduction whose operator works on the type. For
 * KERNEL_OP_CALL it is a pattern to copy, whose only call stands for the operator. */
const vm_function *vm_library_collective(kernel_op op, kernel_type type, kernel_op combine);

#endif
