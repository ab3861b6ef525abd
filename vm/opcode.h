/* The opcode table as data. include/kernelcast_opcodes.h explains the columns. */
#ifndef VM_OPCODE_H
#define VM_OPCODE_H

#include "kernelcast_opcodes.h"

#include <stdbool.h>

typedef enum vm_operand {
    VM_OPERAND_NONE,
    VM_OPERAND_CONSTANT,
    VM_OPERAND_VARIABLE,
    VM_OPERAND_DEPTH,
    VM_OPERAND_FUNCTION,
    VM_OPERAND_STRING,
    VM_OPERAND_TYPE,
    VM_OPERAND_AXIS,
    VM_OPERAND_DIMENSION,
    VM_OPERAND_COUNT,
    VM_OPERAND_ORDERING,
    VM_OPERAND_OPERATOR,
    VM_OPERAND_SHAPE,
    VM_OPERAND_ORDER,
    VM_OPERAND_FOLD,
    VM_OPERAND_PRECISION,
} vm_operand;

typedef enum vm_domain {
    VM_DOMAIN_NONE,
    VM_DOMAIN_ANY,
    VM_DOMAIN_SCALAR,
    VM_DOMAIN_NUMBER,
    VM_DOMAIN_BITS,
    VM_DOMAIN_INTEGER,
    VM_DOMAIN_FLOAT,
} vm_domain;

typedef enum vm_kind {
    VM_KIND_CONTROL,
    VM_KIND_MOVE,
    VM_KIND_ID,
    VM_KIND_QUERY,
    VM_KIND_PURE,
    VM_KIND_MATH,
    VM_KIND_LIBRARY,
    VM_KIND_ARRAY,
    VM_KIND_EFFECT,
    VM_KIND_ATOMIC,
    VM_KIND_GROUP,
    VM_KIND_TILE,
} vm_kind;

typedef struct vm_opcode {
    const char *name; /* NULL for a code that is not in use */
    const char *effect;
    vm_operand operand;
    vm_domain domain;
    vm_kind kind;
} vm_opcode;

enum { VM_OPCODE_LIMIT = 256 };
extern const vm_opcode vm_opcodes[VM_OPCODE_LIMIT];

/* How many values an opcode with a fixed effect pops. */
static inline int vm_arity(kernel_op op) {
    int count = 0;
    while (vm_opcodes[op].effect[count] != ':')
        count++;
    return count;
}

/* How many values an ATOMIC opcode pops after its indices. */
static inline int vm_atomic_arity(kernel_op op) {
    return op == KERNEL_OP_ATOMIC_LOAD ? 0 : op == KERNEL_OP_ATOMIC_CAS ? 2 : 1;
}

/* Whether an opcode with a fixed effect takes tiles too, and then works on each element. */
static inline bool vm_is_elementwise(kernel_op op) {
    vm_kind kind = vm_opcodes[op].kind;
    bool joint = (op >= KERNEL_OP_SHUFFLE_UP && op <= KERNEL_OP_GROUP_REDUCE);
    return kind == VM_KIND_PURE || kind == VM_KIND_MATH ||
           (kind == VM_KIND_LIBRARY && !joint && op != KERNEL_OP_PHILOX);
}

/* Whether an opcode draws a number of its TYPE from a random stream. */
static inline bool vm_is_random(kernel_op op) {
    return op >= KERNEL_OP_RANDOM && op <= KERNEL_OP_RANDEXP;
}

#endif
