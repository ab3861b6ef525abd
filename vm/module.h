/* A module in memory. The assembler, the decoder and the builder fill in its declarations and code;
 * the verifier adds each function's steps and summary; nothing changes after that. */
#ifndef VM_MODULE_H
#define VM_MODULE_H

#include "kernelcast_builder.h"
#include "support/vector.h"
#include "vm/opcode.h"
#include "vm/type.h"

#include <stdatomic.h>

/* The limits that docs/limits.md states. */
enum {
    VM_MAX_MODULE_BYTES = 64 << 20,
    VM_MAX_FUNCTIONS = 1 << 16,
    VM_MAX_OTHER_SOURCES = 2000,
    VM_MAX_NAME = 127,
    VM_MAX_STRING = 4096,
    VM_MAX_PARAMETERS = 255,
    VM_MAX_RESULTS = 255,
    VM_MAX_VARIABLES = 1 << 16,
    VM_MAX_STACK = 1024,
    VM_MAX_NESTING = 1024,
    VM_MAX_PRINTED = 32,
    VM_MAX_CALL_DEPTH = 1000,
    VM_MAX_VECTOR = 16,
    VM_MAX_GROUP = 1024,
    VM_MAX_LOCAL_BYTES = 1 << 20,
    VM_MAX_PRIVATE_BYTES = 1 << 16,
};

enum { VM_SUBGROUP = 32 };

/* An instruction as it was written. */
typedef struct vm_instruction {
    uint8_t op;       /* kernel_op */
    uint8_t type;     /* a CONSTANT's or TYPE's kernel_type, an ORDERING's scope, or an operator */
    uint32_t line;    /* in the module's source; 0 if unknown */
    uint32_t offset;  /* in bytes, in the text that it was assembled from */
    bool generated;   /* whether the builder wrote it in place of labels and jumps */
    uint64_t operand; /* a constant's bits, or an index, depth, axis, dimension, count or order */
} vm_instruction;

/* What `print` prints: its string, with {} for each value and {{ and }} for braces. */
typedef struct vm_format {
    const char *text;
    uint32_t count;
    uint8_t types[VM_MAX_PRINTED]; /* kernel_type */
} vm_format;

typedef struct vm_ordering {
    uint8_t order; /* kernel_order */
    uint8_t scope; /* kernel_scope */
} vm_ordering;

typedef struct vm_function vm_function;

/* An instruction as the verifier's typed walk leaves it, for the interpreter and the translator.
 * Unreachable code is gone, a LIBRARY opcode has become a call, and the function's own `end` has
 * become a `return` or, where nothing reaches it, nothing. `load` and `store` move the type
 * vm_stored_as(element); the conversions for bool, f16 and bf16 are steps of their own. Atomics,
 * `vload` and `vstore` move that type too, and have no conversions. */
typedef struct vm_step {
    uint8_t op;    /* kernel_op */
    uint8_t to;    /* the scalar type pushed; for an atomic, that of a wider value, or else 0 */
    vm_type type;  /* T; or the type of the constant, the variable or the array */
    bool waits;    /* loop: only what its atomics read can end it, and it has no other effect */
    bool dropped;  /* an atomic: the next step drops the old value */
    bool proven;   /* an access: its indices are in bounds, whatever the arguments */
    uint8_t route; /* a vm_route, in a kernel that is lowered for tensor cores */
    uint32_t line; /* 0 in the library, whose traps belong to the calling line */
    union {
        uint64_t bits;                  /* const */
        uint32_t slot;                  /* get, set: the variable's first slot in the frame */
        uint32_t index;                 /* an axis, a dimension, a count, or a break's depth */
        uint32_t next;                  /* block, loop, if, else: the matching else or end */
        const vm_function *callee;      /* call */
        const vm_format *format;        /* print */
        const char *message;            /* assert */
        vm_ordering ordering;           /* fence, and the atomics */
        const struct vm_errand *errand; /* barrier; or NULL */
    };
} vm_step;

/* A local, private or constant array that a kernel declares. It is dense, in C order. */
typedef struct vm_storage {
    int64_t extent[KERNEL_MAX_RANK];
    const void *elements; /* for a constant array, which is in global space */
} vm_storage;

typedef struct vm_variable {
    const char *name; /* unique in its function */
    vm_type type;
    /* Declared arrays are a kernel's last parameters, which the host neither sees nor binds. */
    const vm_storage *storage;
    /* From the verifier: */
    uint32_t slot;
    bool read, written; /* whether elements may be loaded, or stored, through this reference */
    bool atomic;        /* whether by an atomic, too */
    /* ATOMIC_ADD (which stands for ATOMIC_SUB too), _MIN, _MAX, _AND, _OR or _XOR if every access
     * is that one, relaxed, below system scope, and drops the old value. Otherwise 0. */
    uint8_t reduction;
    uint32_t word; /* for a kernel's parameter, its first word in a launch */
} vm_variable;

/* The numbers are those of the binary form. */
typedef enum vm_role { VM_FUNCTION, VM_KERNEL, VM_HOST } vm_role;

/* What a layer above keeps for a kernel, such as compiled code. It dies with the module. */
typedef struct vm_cache {
    void (*free)(struct vm_cache *cache);
} vm_cache;

struct vm_function {
    const char *name; /* unique in its module */
    vm_role role;
    bool fast_math; /* a kernel's choice, which covers all that it calls */
    uint32_t line, offset;
    uint32_t parameter_count;
    VECTOR(vm_variable) variables; /* the parameters, then the locals */
    VECTOR(vm_type) results;
    VECTOR(vm_instruction) code; /* closed by the function's own `end`; empty for VM_HOST */

    /* From the verifier: */
    uint32_t index; /* in the module's functions */
    bool from_library;
    VECTOR(vm_step) steps;
    VECTOR(struct vm_action) actions; /* the steps as the interpreter reads them, */
    VECTOR(uint64_t) constants;       /* and the bits that it keeps in each frame */
    uint32_t parameter_slots, frame_slots, result_slots;
    uint32_t stack_slots, nesting; /* the most that the function itself needs */
    uint32_t word_count;           /* for a kernel, the words in a launch */
    unsigned features;             /* vm_feature, for the function and all that it may call */

    /* If it is lowered from a kernel with tiles, the size of its group. Its own arrays are then
     * written before they are read, and need not start at zero. */
    uint32_t block_items;

    _Atomic(vm_cache *) cache;
};

typedef enum vm_feature {
    VM_USES_GROUPS = 1 << 0, /* it can tell what its group is, which must divide the range */
    VM_USES_LOOPS = 1 << 1,
    VM_USES_PRINT = 1 << 2,
    VM_USES_HOST = 1 << 3,
    VM_USES_RECURSION = 1 << 4,
    VM_USES_ATOMICS = 1 << 5,
    /* A group runs as a whole. That is for local arrays, `lane_id`, GROUP opcodes and VM_MAY_WAIT.
     */
    VM_COOPERATES = 1 << 6,
    /* Groups start in ascending order. That is for a loop that `waits` at any scope, and for any
     * loop or recursion in a kernel that uses the value of an atomic load, exchange or
     * compare-and-swap in global memory; or of any atomic there, if it uses groups. */
    VM_MAY_WAIT = 1 << 7,
    VM_USES_TILES = 1 << 8, /* then no back end runs it, but only what vm/tiles makes of it */
} vm_feature;

struct kernel_module {
    arena memory;
    atomic_int references;
    const char *source; /* the name of the file that the lines count in */
    const char *text;   /* that file's text, if the module was assembled from it; or NULL */
    /* Line k of the nth of these, from 1, is written n * KERNEL_MAX_LINE + k. */
    VECTOR(const char *) other_sources;
    int origin; /* what errors at run time count indices, dimensions and work-items from */
    VECTOR(vm_function) functions;
    VECTOR(const char *) strings;
};

/* An empty module with one reference, or NULL with the error set. */
kernel_module *vm_module_create(const char *source);
kernel_module *vm_module_retain(kernel_module *module);

typedef struct vm_place {
    const char *file;
    uint32_t line;
} vm_place;

/* What one of the module's lines stands for. */
vm_place vm_find_place(const kernel_module *module, uint32_t line);

/* Whether the text is a name: a letter, an underscore or a non-ASCII byte, then those or digits. */
bool vm_is_name(const char *text);

/* Where the verifier found a module wrong. */
typedef struct vm_rejection {
    const vm_function *function;       /* NULL if the module was not rejected */
    const vm_instruction *instruction; /* NULL in the declaration */
    uint32_t line, offset;             /* of the one or the other */
    uint32_t stacked;                  /* the values that were still on the stack */
    uint32_t outside;                  /* those of them from before the innermost region */
} vm_rejection;

/* Checks everything about a module whose vectors are in order, whatever numbers they hold, and
 * completes it. A rejection is KERNEL_ERROR_MODULE with only the cause for its message, since each
 * form has its own way to show the place. */
kernel_status vm_verify(kernel_module *module, vm_rejection *rejection);

/* Puts "source:line: " before an error's message. Where the line is unknown, that is
 * "source: in 'function': ", or just "source: " if `function` is NULL too. */
void vm_locate_error(kernel_error *error, const kernel_module *module, const vm_function *function,
                     uint32_t line);

/* Marks in `reached`, by function index, the host functions that a function may call and the
 * functions on the way to them. */
kernel_status vm_find_hosts(const kernel_module *module, const vm_function *function,
                            bool *reached);

#endif
