/* The meaning of the ATOMIC opcodes on this processor, for the interpreter and for native code.
 * Every access is sequentially consistent, which satisfies each order and leaves fences idle. */
#ifndef VM_ATOMIC_H
#define VM_ATOMIC_H

#include "vm/opcode.h"
#include "vm/type.h"

/* Applies an opcode to up to 64 packed lanes of an integer or float type, one for each bit of
 * `mask`. An address may have any alignment. `expected` is read only by ATOMIC_CAS, and `values` by
 * all but ATOMIC_LOAD. `old` is NULL if nothing uses the old values. Neighbouring lanes that have
 * one address may be combined first. */
void vm_atomic_lanes(kernel_op op, kernel_type type, uint64_t mask, char *const *addresses,
                     const void *expected, const void *values, void *old);

/* The bits that leave any element as it is, for an opcode from ATOMIC_ADD to ATOMIC_XOR. */
uint64_t vm_atomic_identity(kernel_op op, kernel_type type);

#endif
