/* The state of one compilation, and how it fails. The engine has four layers:
 *
 *   routine.h  the untyped statements that a walker gave, and which registers are live where;
 *   value.h    what a register holds: a tree whose shape is known and whose leaves are terms;
 *   term.h     typed instructions, which are folded as they are made;
 *   infer.h    the sweeps that run a routine on values, and so turn it into terms.
 *
 * emit.h then gives the terms to the builder. A function that fails records a problem and gives a
 * harmless stand-in, after which no more terms are made. So callers check only before they rely on
 * a value's shape. */
#ifndef FRONTENDS_TYPING_TYPER_H
#define FRONTENDS_TYPING_TYPER_H

#include "kernelcast_typing.h"
#include "support/error.h"
#include "support/vector.h"

/* The limits that docs/limits.md states. */
enum {
    TYPER_MAX_REGISTERS = 1 << 16, /* and labels */
    TYPER_MAX_ITEMS = 255,         /* in a tuple or a call */
    TYPER_MAX_VALUE = 1024,        /* parts of one value, at all depths */
    TYPER_MAX_CALLS = 64,          /* nested, but for recursion */
    TYPER_MAX_WORK = 1 << 22,
};

typedef struct term term;
typedef struct value value;
typedef struct object object;
typedef struct instance instance;
typedef VECTOR(term *) term_list;

/* A compile error. Each call that it passes through wraps it in another. */
typedef struct problem {
    const char *text; /* what is wrong, and after a newline what to write instead */
    const kernel_routine *routine;
    kernel_span span;
    const struct problem *inner;
} problem;

/* Something that a launch brings, and that could be compiled in. */
typedef struct source {
    object *object; /* NULL for a size of the range */
    int dimension;  /* -1 for the object's value; or else a dimension or an axis */
    uint8_t query;  /* the kernel_op that gives that size */
    bool pinned;
} source;

typedef struct typer {
    arena memory;
    const kernel_language *language;
    const kernel_rules *rules;
    const kernel_request *request;

    const problem *problem; /* of the current statement */
    int64_t work;           /* done so far */
    term *no_term;          /* the stand-ins */
    const value *no_value;

    /* These last through every attempt. */
    VECTOR(kernel_routine *) routines; /* those that were walked */
    VECTOR(source) sources;
    VECTOR(const char *) classes; /* of errors at run time */

    /* Sets of sources: those that had to be known, and those that alone decided a branch. */
    uint64_t wanted, branched;
    uint64_t given_floats; /* a set of arrays */
    uint32_t attempt, owners, fresh_arrays, weak_arrays;
    VECTOR(instance *) instances;

    /* Where terms go. */
    struct frame *frame;
    instance *instance;
    struct piece *piece;
    kernel_span span;
    bool ended; /* the statement never completes */
} typer;

static inline bool typer_failed(const typer *t) {
    return t->problem || t->memory.failed;
}

/* Whether nothing is worth another try. */
static inline bool typer_exhausted(const typer *t) {
    return t->memory.failed || t->work > TYPER_MAX_WORK;
}

/* Records a problem at the current statement, unless it has one. Gives the stand-in value. */
const value *typer_fail(typer *t, const char *format, ...) PRINTF_LIKE(2);

/* Counts work against the limit. False, with a problem recorded, past it. */
bool typer_spend(typer *t, int64_t work);

/* A string in the arena; empty if memory runs out. */
const char *typer_format(typer *t, const char *format, ...) PRINTF_LIKE(2);

/* The same for a copy. NULL stays NULL. */
const char *typer_copy(typer *t, const char *text);

/* Makes the stand-ins. */
bool typer_start(typer *t);

#endif
