/* The random streams in bytecode, for vm_library_parse. docs/random.md defines them. */
#ifndef VM_RANDOM_H
#define VM_RANDOM_H

#include "vm/library.h"

/* How many numbers of f32 or f64 one block of Philox gives. */
static inline int vm_random_per_block(kernel_type type) {
    return type == KERNEL_F32 ? 4 : 2;
}

/* Appends the function that stands for an opcode from PHILOX to RANDEXP. */
void vm_random_write_opcode(vm_code *code, kernel_op op, kernel_type type);

/* Appends code that pushes, in order, all the numbers of the opcode's stream that share a block
 * with number $n of $seed. Both are u64. It declares variables, so a function has it just once. */
void vm_random_write_block(vm_code *code, kernel_op op, kernel_type type);

#endif
