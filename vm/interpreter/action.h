/* A step, decoded for the interpreter. The height of the stack is known at every step, so each
 * place on it is a fixed slot of the frame. A step that only pushes a variable or a constant needs
 * no action, since the one that takes the value can read it where it is; nor does a `set`, since
 * the one that makes the value can put it there. Nothing is computed or reordered. */
#ifndef VM_INTERPRETER_ACTION_H
#define VM_INTERPRETER_ACTION_H

#include "vm/module.h"

/* The codes of actions that no opcode has. */
enum {
    VM_ACTION_MOVE = VM_OPCODE_LIMIT, /* of one slot */
    /* The select by which front ends count a negative index from the end: the first operand if the
     * second is negative and the first is not, or else the second. */
    VM_ACTION_WRAP,
    VM_ACTION_MUL_ADD, /* a * b + c on floats, in one pass over the lanes but rounded twice */
};

typedef enum vm_destination {
    VM_TO_STACK,
    VM_TO_TEMPORARY, /* a variable that no inactive lane will read before it sets it again */
    VM_TO_VARIABLE,
} vm_destination;

/* Slots count from the start of the frame: its variables, results, constants and stack. */
typedef struct vm_action {
    const vm_step *step;
    uint16_t op;         /* the step's, or one of those above */
    uint8_t type;        /* T, or the type in the slot that moves */
    uint8_t to;          /* the type of the result */
    uint8_t destination; /* vm_destination */
    uint8_t count;       /* of `operands` */
    uint32_t result;
    uint32_t top;  /* the stack's first unused slot, apart from `operands` */
    uint32_t next; /* block, loop, if, else: the action of the matching else or end */

    /* Moves, arithmetic, `load`, `store`, `if` and `break_if` have these; an array's is its first
     * slot. They borrow those below `top` and take the rest. Other actions use the stack. */
    uint32_t operands[1 + KERNEL_MAX_RANK + 1];
} vm_action;

/* Gives a function that has its steps its actions and constants. False if memory runs out. */
bool vm_decode(vm_function *function, arena *memory);

#endif
