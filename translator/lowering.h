/* What the two halves of lowering share. The stack holds IR values, a slot each. */
#ifndef TRANSLATOR_LOWERING_H
#define TRANSLATOR_LOWERING_H

#include "translator/passes.h"

typedef struct lowered_region {
    ir_value region;
    uint32_t height; /* of the stack, at its start */
    /* For a loop that waits: */
    ir_value trips; /* a variable */
    uint32_t site;
} lowered_region;

typedef struct lowering {
    ir_function *f;
    VECTOR(ir_value) stack;
    VECTOR(lowered_region) regions;
    uint32_t steps, depth;
    uint32_t line; /* of the latest step that has one */
    bool in_collective;
} lowering;

static inline void lower_push(lowering *l, ir_value v) {
    (void)VECTOR_PUSH(&l->f->context->memory, &l->stack, v);
}

static inline ir_value lower_pop(lowering *l) {
    return l->stack.count ? l->stack.at[--l->stack.count] : 0;
}

static inline void lower_pop_many(lowering *l, uint32_t count, ir_value *values) {
    while (count-- > 0)
        values[count] = lower_pop(l);
}

static inline void lower_push_many(lowering *l, uint32_t count, const ir_value *values) {
    for (uint32_t i = 0; i < count; i++)
        lower_push(l, values[i]);
}

/* ---- lower.c ---- */

/* Records a site at the current line, and gives its number. */
uint32_t lower_site(lowering *l, vm_site site);
void lower_push_lanes(lowering *l, ir_value vector);
void lower_assert_divisor(lowering *l, ir_value divisor);

/* ---- lower_arrays.c ---- */

/* Pushes the reference that a kernel's parameter starts as, and zeroes a private array. */
void lower_array_parameter(lowering *l, uint32_t index);

/* Any step of the kinds ARRAY and ATOMIC, and `fence`. */
void lower_memory_step(lowering *l, const vm_step *step);

#endif
