/* Runs routines on values. An instance is a routine specialised for the shapes of its arguments,
 * and becomes one function of the module.
 *
 * A sweep goes through the statements once, in order, skips what it cannot reach, and makes terms
 * as it goes. At a loop's head it takes up what earlier sweeps saw come back. If nothing new comes
 * back, its terms are the function's code; if something does, there is another sweep. An error ends
 * only its own path, and counts only in the last sweep. */
#ifndef FRONTENDS_TYPING_INFER_H
#define FRONTENDS_TYPING_INFER_H

#include "frontends/typing/routine.h"
#include "frontends/typing/value.h"

typedef struct instance_array {
    uint32_t position; /* of the statement that declares it */
    const value *array;
} instance_array;

enum { INFER_MAX_AMBIENTS = 255 };

struct instance {
    kernel_routine *routine;
    const value *arguments; /* a pack: the parameters, and last the closure or none */
    uint32_t owner;         /* of its variables, which are the function's parameters */
    const value *result;    /* NULL while no path is known to return */
    uint32_t result_owner;
    const problem *problem;
    bool active, recursive;

    /* One that declares arrays serves one call, so that two calls do not share them. */
    instance *caller; /* NULL for the kernel */
    uint32_t site, depth;
    bool repeats;   /* that call is within a loop */
    bool declares;  /* it does, or something that it calls */
    uint64_t fresh; /* the set of those arrays that start again at each evaluation */
    VECTOR(instance_array) arrays;

    VECTOR(piece *) pieces;
    int label_count;

    /* For emission: */
    bool reached;
    uint64_t ambients[INFER_MAX_AMBIENTS / 64 + 1]; /* those that it needs, by number */
    VECTOR(instance *) callees;
    kernel_function function;
};

/* A path to a label or to the return, whose moves will be appended to its piece. */
typedef struct edge {
    piece *piece;
    kernel_span span;
    const value **values; /* one for each carried register; or the result, NULL after a trap */
    struct edge *next;
} edge;

typedef struct junction {
    edge *edges;
    /* For a loop's head, by carried register: */
    uint32_t owner;
    const value **entering, **values; /* in this sweep; NULL until it is reached */
    const value **assumed;            /* from earlier ones; NULL where nothing new came back */
    bool entered_backwards;
} junction;

typedef struct frame {
    const kernel_routine *routine;
    const value **registers;
    bool *frozen;        /* by register: a closure that is kept has a copy of it */
    junction *junctions; /* by label */
    edge *returns;
    uint32_t position;
    bool changed;
} frame;

/* Infers an instance's code and result, or else its problem. */
void infer_instance(typer *t, instance *made);

/* Runs a statement that does not jump. */
void statement_run(typer *t, const kernel_statement *s);

/* An operand's value, and all of them in one value of that kind, with packs spread. */
const value *statement_operand(typer *t, const kernel_statement *s, int index);
const value *statement_operands(typer *t, const kernel_statement *s, int first, value_kind kind);

/* Fails if it sets a register that is frozen. */
void statement_check_targets(typer *t, const kernel_statement *s);

/* Sets the statement's results. */
void statement_yield(typer *t, const kernel_statement *s, const value *results);

/* Whether the current statement may run more than once. */
bool infer_repeats(const typer *t);

/* ---- Calls ---- */

/* Calls any value with a pack of arguments, which may have names. */
const value *call_value(typer *t, const value *callee, const value *arguments);

/* The same, for the first result alone. */
const value *call_for_one(typer *t, const value *callee, const value *arguments);

/* The instance of the kernel itself; NULL if the arguments do not fit it. */
instance *call_kernel(typer *t, const value *function, const value *arguments);

/* Fails if an earlier one of these fresh arrays is still in use at the current statement. */
void call_renew(typer *t, uint64_t fresh);

/* ---- Members ---- */

/* a[key], a[key] = v, and a[key] += v and so on. `attribute` says that the key is a.name. */
const value *member_get(typer *t, const value *a, const value *key, bool attribute);
const value *member_place(typer *t, const value *a, const value *key);

#endif
