/* What the parts of the verifier share. A function that returns false has set the error. */
#ifndef VM_VERIFIER_VERIFIER_H
#define VM_VERIFIER_VERIFIER_H

#include "support/error.h"
#include "vm/interpreter/action.h"
#include "vm/library.h"
#include "vm/verifier/graph.h"

/* The marks of a reference. */
enum {
    VERIFY_READ = 1 << 0,
    VERIFY_WRITTEN = 1 << 1,
    VERIFY_ATOMIC = 1 << 2,
    VERIFY_NO_REDUCTION = 1 << 3,
    VERIFY_REDUCTION = 1 << 4, /* shifted by an opcode's distance from KERNEL_OP_ATOMIC_ADD */
};

/* The marks of a function, beside each vm_feature. */
enum {
    VERIFY_GROUP_WORK = VM_USES_GROUPS | VM_COOPERATES,
    VERIFY_OBSERVES = 1 << 16,   /* it uses the value of an atomic in global memory */
    VERIFY_POLLS = 1 << 17,      /* of one that can leave the element as it is: a load, say */
    VERIFY_SEES_RANGE = 1 << 18, /* it asks for an id, a size or an offset */
};

typedef struct verify_value {
    vm_type type;
    uint32_t origin; /* for a reference, its node in `origins` */
} verify_value;

typedef struct verify_region {
    uint8_t op;     /* block, loop, if or else */
    uint32_t line;  /* of the opening instruction */
    uint32_t step;  /* the step that awaits the position of its else or end */
    uint32_t floor; /* the height of the stack at its start */
    bool entered;   /* whether its start is reachable */
    bool exited;    /* whether its end is */
} verify_region;

/* A call of a function of scalars for each element of some tiles. */
typedef struct verify_mapping {
    vm_function *caller;
    const vm_instruction *call;
} verify_mapping;

typedef struct verifier {
    kernel_module *module;
    arena scratch;
    graph origins;          /* an edge leads from a reference to one that it may come from */
    uint32_t *first_origin; /* by function: the node of its first variable */
    graph calls;            /* by function, marked with vm_feature; from callee to caller */
    vm_function *(*collectives)[VM_COLLECTIVES]; /* by function: those that it is the operator of */
    VECTOR(verify_mapping) mappings;

    /* The walk through one function: */
    vm_function *function;
    const vm_instruction *at; /* NULL in the declaration */
    VECTOR(verify_value) stack;
    uint32_t stack_slots;
    VECTOR(verify_region) regions;
    bool reachable;
    /* While an instruction lifts, tiles are popped as scalars, and their shapes broadcast into
     * `lifted`, which is then the shape of what it pushes. */
    bool lifts;
    vm_shape lifted;
} verifier;

static inline const char *verify_name(const verifier *v) {
    return vm_opcodes[v->at->op].name;
}

/* The height of the stack below which the current region may not pop. */
static inline uint32_t verify_floor(const verifier *v) {
    return v->regions.count ? VECTOR_LAST(&v->regions).floor : 0;
}

bool verify_fail(verifier *v, const char *format, ...) PRINTF_LIKE(2);
bool verify_out_of_memory(void);

/* Checks where a function's arrays live, and the sizes of those that it declares. */
bool verify_storage(verifier *v);

/* Checks a function's code and makes its steps and actions. */
bool verify_code(verifier *v);

/* Checks v->at, which is anything but a CONTROL instruction. */
bool verify_operation(verifier *v);

/* Checks v->at, which moves elements of an array. */
bool verify_access(verifier *v);

/* Checks v->at, which is a TILE instruction. */
bool verify_tile(verifier *v);

bool verify_shape(verifier *v, uint64_t shape);

/* Takes a popped type's shape into v->lifted. */
bool verify_lift(verifier *v, vm_type *type);

/* Once functions have their features: checks those that use tiles, or are mapped over them. */
bool verify_tile_functions(verifier *v);

/* Even unreachable code counts, as a variable does. */
static inline void verify_uses_tiles(verifier *v) {
    graph_mark(&v->calls, v->function->index, VM_USES_TILES);
}

/* Checks the operator of v->at, a scan or a reduction of that type, and emits its call. */
bool verify_collective(verifier *v, vm_type type);

/* Once every body has its steps: finds what each function does with all that it calls. */
bool verify_summarise(verifier *v);

/* Once functions have their features: marks the loops that wait, and their functions in `calls`.
 * A failure shows in the scratch arena. */
void verify_find_waits(verifier *v);

/* NULL if the type is in the domain, or else what the domain holds. */
const char *verify_outside_domain(vm_domain domain, vm_type type);

/* The function that v->at names, which it now calls; or NULL. */
const vm_function *verify_callee(verifier *v);

/* Reads the ORDERING of v->at. */
bool verify_ordering(verifier *v, vm_ordering *ordering);

bool verify_push(verifier *v, verify_value value);

/* `role` says what the value is for, as in "an index". */
bool verify_pop(verifier *v, const char *role, verify_value *value);
bool verify_pop_type(verifier *v, const char *role, vm_type type, verify_value *value);

/* Each has no effect in unreachable code. */
bool verify_emit(verifier *v, vm_step step);
void verify_uses(verifier *v, unsigned features);

/* `callee` is from the library, or NULL if that failed. */
bool verify_emit_library(verifier *v, const vm_function *callee);

#endif
