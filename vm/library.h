/* The meanings of the LIBRARY opcodes, written once in bytecode for every back end. */
#ifndef VM_LIBRARY_H
#define VM_LIBRARY_H

#include "vm/module.h"

/* The verified function that stands for an opcode with T as `type`, which for an opcode without a
 * domain is the type that it pops. It lives as long as the process, and its steps have line 0.
 * NULL, with the error set, if memory runs out. */
const vm_function *vm_library_function(kernel_op op, kernel_type type);

/* Whether it also has a function for a MATH opcode, within fast math's bound. Inlined, that is
 * quicker than a call, around which native code must save every vector. */
bool vm_library_estimates(kernel_op op, kernel_type type);

#endif
