/* The meaning of every PURE and MATH opcode, on packed lanes. The interpreter computes with it, the
 * translator folds with it, and native code calls its MATH routines, so all three agree. The caller
 * has entered the kernels' floating-point mode (vm/cpu.h). */
#ifndef VM_ARITHMETIC_H
#define VM_ARITHMETIC_H

#include "vm/opcode.h"
#include "vm/type.h"

/* out[i] = op(a[i], b[i], c[i]) for `count` lanes, each of its type's size; a bool is one byte.
 * Operands that the opcode lacks are not read. `out` overlaps no operand. Nothing traps: an integer
 * div or rem by zero gives 0. */
typedef void vm_routine(void *out, const void *a, const void *b, const void *c, size_t count);

/* The routine for T = `type` that gives `to`. `fast` allows the MATH routines 3.5 ulp. A lane's
 * result depends neither on its neighbours nor on the count. */
vm_routine *vm_find_routine(kernel_op op, kernel_type type, kernel_type to, bool fast);

/* The same for one lane, on the bits of vm_arity(op) operands. */
uint64_t vm_compute(kernel_op op, kernel_type type, kernel_type to, bool fast,
                    const uint64_t *operands);

#endif
