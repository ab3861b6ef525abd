/* A function as its walker gave it, and what follows from its jumps alone. */
#ifndef FRONTENDS_TYPING_ROUTINE_H
#define FRONTENDS_TYPING_ROUTINE_H

#include "frontends/typing/typer.h"

typedef struct routine_name {
    uint32_t from; /* the first statement for which it holds */
    int reg;
    const char *name;
} routine_name;

/* Sets of registers have a bit for each. */
typedef struct routine_label {
    bool placed;
    uint32_t position;
    uint32_t last_return; /* the position of the last jump back to it; 0 unless it heads a loop */
    uint64_t *live;
    uint64_t *assigned;  /* from there to here */
    VECTOR(int) carried; /* the live registers */
} routine_label;

struct kernel_routine {
    typer *typer;
    object *function; /* the one that was walked, which answers for the OUTERs */
    kernel_heading heading;
    VECTOR(kernel_statement) statements;
    VECTOR(routine_name) names;
    int register_count, label_count;

    /* From routine_analyse: */
    routine_label *labels;
    uint32_t words;     /* in a set of registers */
    uint64_t *captured; /* a closure may read these at any time, so they are always live */
    uint32_t *loop_end; /* by statement: the last_return of the innermost loop around it, or 0 */
};

static inline bool routine_has(const uint64_t *set, int reg) {
    return set[reg / 64] >> reg % 64 & 1;
}

static inline bool routine_jumps(kernel_action action) {
    return action == KERNEL_DO_JUMP || action == KERNEL_DO_JUMP_IF ||
           action == KERNEL_DO_JUMP_UNLESS || action == KERNEL_DO_NEXT;
}

static inline bool routine_stops(kernel_action action) {
    return action == KERNEL_DO_JUMP || action == KERNEL_DO_RETURN || action == KERNEL_DO_RAISE ||
           action == KERNEL_DO_REFUSE;
}

/* How many registers a statement sets, from its target up. */
int routine_targets(const kernel_statement *statement);

/* The routine of a function, which is walked at first need; or NULL, with a problem. */
kernel_routine *routine_of(typer *t, object *function);

/* What a register is called at a statement, or NULL. */
const char *routine_name_of(const kernel_routine *routine, int reg, uint32_t position);

/* Finds the loops and the live registers, if that is not yet done. */
bool routine_analyse(typer *t, kernel_routine *routine);

/* The registers that a statement, or one after it, may read; or NULL if memory runs out. */
const uint64_t *routine_live_at(typer *t, const kernel_routine *routine, uint32_t position);

#endif
