/* What the parts of the generator share. Each `write_` function appends instructions to the draft.
 * Expressions and statements recurse into each other, and `budget` bounds that. */
#ifndef TESTS_RANDOM_WRITER_H
#define TESTS_RANDOM_WRITER_H

#include "tests/random/coverage.h"
#include "tests/random/plan.h"

enum { WRITER_VARIABLES = 64, WRITER_HELPERS = 3, WRITER_VALUES = 4, WRITER_REGIONS = 7 };

/* The most times that a work-item may run one statement. */
enum { WRITER_REPEATS = 48 };

/* A reference is never empty. Unless it is an owned array, the work-item may use every element of
 * it in the ways that `access` allows. */
typedef struct variable {
    char name[32];
    vm_type type;
    unsigned access;
    const plan_array *array; /* for a parameter that keeps the shape that the plan gives it */
    unsigned varies;         /* the axes that it is meant to vary along; nothing relies on it */
    int locks;               /* while there are any, it is not assigned to */
    int below;               /* if not 0, a loop counter that is now in [0, below) ... */
    bool below_n;            /* ... and perhaps in [0, n) */
    bool
        uniform; /* an integer, or an array with its elements, that is the same for a whole group */
} variable;

/* A function that later ones may call. Its digest follows its results. */
typedef struct helper {
    char name[32];
    variable parameters[WRITER_VALUES], results[WRITER_VALUES];
    int parameter_count, result_count, repeats, size;
    bool whole; /* only a whole group may call it */
} helper;

/* Where a jump may go. */
typedef struct bounds {
    int floor;    /* a break leaves no region before this one ... */
    bool holding; /* ... and there is no return */
} bounds;

/* The state of the function being written. */
typedef struct scope {
    const helper *function; /* NULL in the kernel's own body */
    variable variables[WRITER_VARIABLES];
    int variable_count;
    int regions[WRITER_REGIONS]; /* the labels of those open, outermost first */
    int depth;
    bounds jumps;
    /* Whether all the items of the group are certain to be active. Once they part, at some indent,
     * no jump leaves the region that parted them, so that they are whole again at its end. */
    bool whole;
    int parted_at;
    bounds whole_jumps;
    bool sealed;      /* other items may be reading this one's slots */
    unsigned varies;  /* the axes that the current expression may vary along */
    unsigned control; /* the axes that control flow varies along */
    int repeats, most_repeats;
} scope;

typedef struct writer {
    FILE *out;
    chance random;
    const plan_signature *signature;
    plan *kernel;
    coverage *covered;
    int indent, budget, names;
    helper helpers[WRITER_HELPERS];
    int helper_count;
    scope here;
} writer;

/* ---- writer.c: text and variables ---- */

__attribute__((format(printf, 2, 3))) void write_words(writer *w, const char *format, ...);
void write_newline(writer *w);

/* Brackets a part that the reducer may replace: by a 1 of the type, by nothing if the type is 0, or
 * by some text. */
void writer_open_part(writer *w);
void writer_close_part(writer *w, kernel_type type);
void writer_close_part_with(writer *w, const char *instead);

bool writer_percent(writer *w, int percent);
int writer_between(writer *w, int least, int most);

void write_op(writer *w, kernel_op op, vm_type type, kernel_type to);
void write_scalar_op(writer *w, kernel_op op, kernel_type type);
void write_convert(writer *w, kernel_type from, kernel_type to);
void write_constant(writer *w, kernel_type type, uint64_t bits);
void write_get(writer *w, const variable *source);
void write_set(writer *w, const variable *target);

/* Declares a variable, which only its caller knows of until it is shared. Sharing gives NULL if
 * the scope is full. */
variable write_variable(writer *w, const char *prefix, vm_type type);
variable *writer_share(writer *w, variable shared);

/* A random one of the variables that `fits` accepts, or NULL. */
typedef bool writer_filter(const writer *w, const variable *candidate, const variable *wanted);
variable *writer_find(writer *w, writer_filter *fits, variable wanted);

/* A scalar type, mostly one that is in use; and a random subset of the range's axes. */
kernel_type writer_type(writer *w);
unsigned writer_axes(writer *w);

/* Gives a NaN on top of the stack one sign and payload, before anything can see its bits. */
void write_canonical(writer *w, kernel_type type);

/* Pops a value into the digest, `$h`; or mixes a copy in, and leaves it. */
void write_mix(writer *w, kernel_type type);
void write_observe(writer *w, kernel_type type);

/* Keeps jumps within the code that follows, and gives the bounds to restore after it. */
bounds writer_confine(writer *w);

/* ---- indices.c: i64 values that follow the ids ---- */

void write_position(writer *w, int axis);
void write_flat_position(writer *w, unsigned axes, bool transposed);
void write_flat_size(writer *w, unsigned axes);
void write_affine(writer *w);

/* The item's place in its group, from 0 and along axis 0 first; and the group's size. */
void write_place(writer *w);
void write_group_size(writer *w);

/* An index from 0 to below `limit`, which is the text of a positive i64. */
void write_bounded(writer *w, const char *limit);

/* Whether the i64 variable is such an index. */
void write_is_within(writer *w, const variable *index, const char *limit);

/* The index of the work-item's slot 0, plus `shift`. */
void write_first_slot(writer *w, const plan_dimension *dimension, int shift);

/* The index of one of the work-item's slots; and, on an array, the view of them all. */
void write_slot_index(writer *w, const plan_dimension *dimension, bool owned);
void write_slot_view(writer *w, const plan_dimension *dimension, int d);

/* Whether this work-item is to trap. */
void write_is_victim(writer *w);

/* ---- accesses.c: references, loads and stores ---- */

/* A variable from which a reference like `wanted` can be made, or NULL. An element of 0 is any. */
variable *writer_find_source(writer *w, variable wanted);

/* Describes a reference that can be made here, if any can. An `access` of 0 is any plain one. */
bool writer_draw_reference(writer *w, unsigned access, variable *drawn);

void write_reference(writer *w, const variable *wanted, int depth);

/* A new variable, whose every element the work-item may use. */
bool write_open_view(writer *w, unsigned access, variable *view);

/* The index in one dimension; and the array with all its indices, of which the variable `given` is
 * that in dimension `d`, unless it is NULL. */
void write_index(writer *w, const variable *array, int d);
void write_element(writer *w, variable *array, int d, const char *given);

/* What follows an element: a value and `store`. And a line that mixes an element in. */
void write_stored_value(writer *w, const variable *array);
void write_mixed_element(writer *w, variable *array);

typedef struct extent_text {
    char text[64];
} extent_text;
extent_text writer_extent(const variable *array, int d);

/* These and the statements give false, having written nothing, if they do not apply here. */
bool write_load(writer *w, kernel_type type, int depth);
bool write_store(writer *w);
bool write_guarded_access(writer *w);
bool write_sweep(writer *w);
bool write_array_hazard(writer *w);

/* ---- atomics.c and vectors.c ---- */

bool write_owned_atomic(writer *w);
bool write_tally(writer *w);
bool write_fence(writer *w);
bool write_sleep(writer *w);
bool write_vector_access(writer *w);

/* A variable for a tally, or NULL. */
variable *writer_find_tally(writer *w);

/* Waits for the group before, and passes the digest on. Every group must do this once. */
void write_chain(writer *w);

/* ---- uniform.c: values that are the same for a whole group ---- */

void write_uniform(writer *w);
void write_uniform_condition(writer *w);

/* ---- collectives.c ---- */

/* The functions that scans and reductions call. */
void write_operators(writer *w);
void write_collective(writer *w, kernel_type type, int depth);
bool write_collective_statement(writer *w);

/* ---- barriers.c ---- */

bool write_barrier(writer *w);
bool write_gather(writer *w);
bool write_scatter(writer *w);
void write_local_tally_digest(writer *w);

/* A variable for an array in which every work-item has slots, or NULL. */
variable *writer_find_board(writer *w, unsigned access);

/* ---- stores.c: local, private and constant arrays ---- */

void write_store_declarations(writer *w);
void write_local_filling(writer *w);

/* ---- expressions.c ---- */

void write_expression(writer *w, kernel_type type, int depth);
void write_condition(writer *w, int depth);

/* A scalar or a reference, to suit a variable. */
void write_value(writer *w, const variable *wanted, int depth);

/* Calls a helper and leaves its results, or gives NULL. Unless 0, `first` is the first's type. */
const helper *write_call(writer *w, kernel_type first, int depth);

bool write_rough_result(writer *w);

/* ---- statements.c and regions.c ---- */

void write_statements(writer *w, int most);

/* Statements that run while values wait on the stack. */
void write_interlude(writer *w);

/* All that a function does before its `return` or `end`. */
void write_results(writer *w);

/* The array `hash`, and the indices of an element for this work-item. */
void write_digest_element(writer *w);

bool write_if(writer *w);
bool write_block(writer *w);
bool write_loop(writer *w);
bool write_break(writer *w);

/* For regions that nothing breaks out of: writes `opening`, and the `end`. */
void write_open(writer *w, const char *opening);
void write_end(writer *w);

#endif
