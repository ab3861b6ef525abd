/* What the parts of the verifier share. A function that returns false has set the error. */
#ifndef VM_VERIFIER_VERIFIER_H
#define VM_VERIFIER_VERIFIER_H

#include "support/error.h"
#include "vm/module.h"
#include "vm/verifier/graph.h"

enum { VERIFY_READ = 1, VERIFY_WRITTEN = 2 };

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

typedef struct verifier {
    kernel_module *module;
    arena scratch;
    graph origins;          /* an edge leads from a reference to one that it may come from */
    uint32_t *first_origin; /* by function: the node of its first variable */
    graph calls;            /* by function, marked with vm_feature; from callee to caller */

    /* The walk through one function: */
    vm_function *function;
    const vm_instruction *at; /* NULL in the declaration */
    VECTOR(verify_value) stack;
    uint32_t stack_slots;
    VECTOR(verify_region) regions;
    bool reachable;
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

/* Checks a function's code and makes its steps. */
bool verify_code(verifier *v);

/* Checks v->at, which is anything but a CONTROL instruction. */
bool verify_operation(verifier *v);

bool verify_push(verifier *v, verify_value value);

/* `role` says what the value is for, as in "an index". */
bool verify_pop(verifier *v, const char *role, verify_value *value);
bool verify_pop_type(verifier *v, const char *role, vm_type type, verify_value *value);

/* Each has no effect in unreachable code. */
bool verify_emit(verifier *v, vm_step step);
void verify_uses(verifier *v, vm_feature feature);

#endif
