/* The contract between a random kernel and its launches. A kernel written to a plan is free of
 * races and ends, whatever range, scalars and strides a launch to the same plan gives it. */
#ifndef TESTS_RANDOM_PLAN_H
#define TESTS_RANDOM_PLAN_H

#include "kernelcast_opcodes.h"
#include "tests/random/chance.h"

enum { PLAN_ARRAYS = 10, PLAN_STORES = 8, PLAN_SCALARS = 4, PLAN_ROUGH_RESULTS = 4 };

/* The ways to use an array. A tally is one that any work-item may update anywhere, with atomics of
 * one kind, so that their order does not matter. Its floats are small integers, which add exactly.
 */
enum {
    PLAN_READ = 1 << 0,
    PLAN_WRITE = 1 << 1,
    PLAN_ADD = 1 << 2,
    PLAN_MIN = 1 << 3,
    PLAN_MAX = 1 << 4,
    PLAN_AND = 1 << 5,
    PLAN_OR = 1 << 6,
    PLAN_XOR = 1 << 7,
    PLAN_MARK = 1 << 8, /* all write the same value */
    PLAN_PLAIN = PLAN_READ | PLAN_WRITE,
    PLAN_TALLY = 2 * PLAN_MARK - PLAN_ADD,
};

/* In a set of axes: positions and sizes are those within the group. */
enum { PLAN_IN_GROUP = 1 << KERNEL_MAX_AXES };

/* Every kernel has an i64 parameter `n`, from 1 to this. */
enum { PLAN_MOST_N = 4 };

typedef struct plan_parameter {
    char name[16];
    vm_type type;
    unsigned access;
} plan_parameter;

/* What a launch may do with its arrays. With none of these they are dense, aligned and apart. */
enum {
    PLAN_STRIDED = 1 << 0,
    PLAN_OVERLAID = 1 << 1,
    PLAN_RAGGED = 1 << 2, /* be unaligned, or lie over an array of another type */
};

/* How work-items share out one dimension of an array. Their positions along `axes` are flattened
 * to p, from 0 to P - 1, and each p has S slots, so slot k is at
 *
 *     before + p * S + k,  or, if blocked,  before + k * P + p.
 *
 * With no axes P is 1, and the dimension is all slots. */
typedef struct plan_dimension {
    unsigned axes;
    bool transposed; /* the highest axis varies fastest */
    int turn;        /* p is moved on by this much, modulo P, ... */
    bool mirrored;   /* ... and then counts down */
    bool blocked;
    bool times_n; /* S is slots * n */
    int slots, before, after;
    int peer; /* if not 0, the writer means the slots of the item that `$peerN` names */
} plan_dimension;

/* How an array may lie over its parent, with each work-item's elements over its own. */
typedef enum plan_overlay {
    PLAN_SAME,     /* index for index */
    PLAN_REVERSED, /* backwards along the last dimension */
    PLAN_SHIFTED,  /* without the parent's `before` in the last dimension */
    PLAN_SPLIT,    /* several narrow elements to each of the parent's */
} plan_overlay;

typedef struct plan_array {
    plan_dimension dimensions[KERNEL_MAX_RANK];
    /* Its memory may be written, so a work-item keeps to its own slots. Along an axis that no
     * dimension has, only the last work-item touches it. */
    bool owned;
    int parent; /* an earlier array, or 0 for none */
    plan_overlay overlay;
} plan_array;

/* A local, private or constant array. */
typedef struct plan_store {
    plan_parameter parameter;
    plan_array shape;
    bool at_launch; /* it is a parameter, sized to the launch's group */
} plan_store;

/* What the run and its unit ask of a module. */
typedef struct plan_demands {
    int cooperating; /* the percentage of modules that cooperate */
    int items;       /* about the most work-items in a launch */
    bool atomics;    /* whether there may be any */
    bool portable;   /* nothing depends on results that a device need not compute exactly */
    bool tidy;       /* whole groups reach each barrier, and local arrays are written before use */
} plan_demands;

/* What all the kernels of one module share. The first array, `hash`, takes a digest of each
 * work-item's values. If the module is portable, the last, `rough`, takes the inexact results. */
typedef struct plan_signature {
    plan_parameter arrays[PLAN_ARRAYS], scalars[PLAN_SCALARS];
    plan_store stores[PLAN_STORES];
    int array_count, scalar_count, store_count;
    int most_items;
    bool atomics, portable, tidy, grouped, prints, calls_host;
    bool extended;   /* it has stores, tallies, atomics, fences and vectors ... */
    bool cooperates; /* ... and local arrays, barriers and collectives */
    /* If it cooperates: */
    int axes;
    int64_t group[KERNEL_MAX_AXES]; /* the largest that a launch may have */
    int chain; /* the array through which each group waits for the one before, or 0 */
    /* A device builds a program for each kind of layout. So that a bundle is built once, all its
     * launches have these liberties, and its arrays `pin` and `peg` always take them. */
    bool bundled;
    unsigned liberties;
} plan_signature;

typedef enum plan_offset { PLAN_NO_OFFSET, PLAN_KNOWN_OFFSET, PLAN_ANY_OFFSET } plan_offset;

typedef struct plan_rough {
    kernel_op op;
    kernel_type type;
} plan_rough;

typedef struct plan {
    uint64_t seed;
    int axes;
    plan_offset offset_kind;
    int64_t offset[KERNEL_MAX_AXES];
    plan_array arrays[PLAN_ARRAYS];
    kernel_status hazard; /* the one way in which the kernel may trap */
    bool one_victim;      /* and whether one work-item at most does */
    /* What each column of `rough` holds. The kernel's writer fills these in. */
    plan_rough rough[PLAN_ROUGH_RESULTS];
    int rough_count;
} plan;

plan_signature plan_draw_signature(uint64_t seed, plan_demands demands, bool bundled);
plan plan_draw(const plan_signature *signature, uint64_t seed);
int64_t plan_draw_offset(chance *random);
unsigned plan_draw_liberties(chance *random);

/* `room` is about the most elements that the array may have for each work-item. */
plan_array plan_draw_array(chance *random, unsigned axes, int rank, int room);

/* The work-items along some axes of a range or group with these sizes; and an array's extents. */
int64_t plan_count_items(const int64_t *sizes, unsigned axes);
void plan_measure(const plan_array *array, int rank, const int64_t *sizes, int64_t n,
                  int64_t *extent);

/* Sets of axes: those of the range, and those that some dimension of the array has. */
unsigned plan_all_axes(const plan *kernel);
unsigned plan_array_axes(const plan_array *array);

bool plan_is_rough(const plan_signature *signature, int array);

#endif
