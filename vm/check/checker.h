/* The checker's state.
 *
 * Work-items are numbered in the order that they run, across passes, so a batch is a run of
 * numbers. Time starts anew in each batch, and moves on after each barrier and each release. */
#ifndef VM_CHECK_CHECKER_H
#define VM_CHECK_CHECKER_H

#include "vm/check/clock.h"
#include "vm/check/hooks.h"

typedef enum check_kind {
    CHECK_READ = 1 << 0,
    CHECK_WRITE = 1 << 1, /* one of these two, with: */
    CHECK_ATOMIC = 1 << 2,
    CHECK_NARROW = 1 << 3, /* an atomic in global memory whose scope is the group */
} check_kind;

/* One access by one item. A zeroed record is none. */
typedef struct check_record {
    uint64_t item : 44;  /* enough for days of checking */
    uint64_t array : 16; /* the parameter's index */
    uint64_t kind : 4;
    uint32_t time, line;
} check_record;

/* Accesses of one kind to one element, by batch. */
typedef struct check_crowd {
    struct check_crowd *next;
    uint32_t count, capacity;
    uint32_t kind;
    uint32_t settled;     /* this many, from the first, happen before all that is left */
    uint64_t settled_for; /* of the batch that begins with this item */
    check_record records[];
} check_crowd;

/* Who can learn of something: the group that it comes from, or every item. */
enum { CHECK_NEAR, CHECK_FAR, CHECK_REACHES };

/* What has been released through an element, and who wrote to it last. */
typedef struct check_signal {
    check_clock *released[CHECK_REACHES];
    uint64_t item;
} check_signal;

/* The shadow of an element, or of part of one. A plain write stays in `first` until the next. */
typedef struct check_cell {
    check_record first;
    check_crowd *crowds;
    check_signal *signal;
} check_cell;

enum { CHECK_PAGE_CELLS = 32 };

typedef struct check_page {
    uint64_t number;
    check_cell cells[CHECK_PAGE_CELLS];
} check_page;

/* The shadow of arrays that may overlap: a cell for every `granule` bytes, in a table of pages. */
typedef struct check_zone {
    uint64_t begin, granule;
    check_page **pages;
    size_t count, capacity;
} check_zone;

typedef struct check_array {
    const vm_variable *variable;
    kernel_view view; /* a local array's data is its offset in the block */
    check_zone *zone; /* NULL if no access can be a fault */
    uint32_t cells;   /* in an element */
    check_page *page; /* the one used last */
} check_array;

/* The accesses that an item, or a whole group, is ordered after. */
typedef struct check_knowledge {
    check_clock *known;
    check_clock *fenced[CHECK_REACHES]; /* at its release fences, for its relaxed writes to carry */
    check_clock *pending[CHECK_REACHES]; /* from its relaxed reads, for an acquire fence to take */
} check_knowledge;

typedef struct checker {
    vm_launch *launch;
    arena memory;
    check_array *arrays; /* by parameter */
    bool by_groups;      /* whether batches are groups; if not, each item is a group to itself */
    bool releases;       /* whether anything but `barrier` can order items */

    uint64_t pass_begin, batch_begin, batch_end; /* numbers of items */
    uint32_t time, barrier_time;

    /* Only if it `releases`: */
    check_clocks clocks;
    check_knowledge group, *lanes; /* an item knows what either does */
    check_clock *all_released;     /* NULL until exact clocks prove too slow */
    bool lanes_learnt;             /* since the last barrier */
} checker;

static inline bool check_is_local(const check_array *array) {
    return array->variable->type.space == KERNEL_LOCAL;
}

/* What earlier items did to the array no longer matters. */
static inline uint64_t check_horizon(const checker *c, const check_array *array) {
    return check_is_local(array) ? c->batch_begin : c->pass_begin;
}

/* One lane's access. */
typedef struct check_event {
    vm_batch *batch;
    uint32_t lane;
    check_array *array;
    uint64_t address; /* counted as the data of the array's view is */
    check_record record;
} check_event;

/* ---- shadow.c. Failures show in the checker's arena. ---- */

void check_lay_out(checker *c);
check_page *check_find_page(checker *c, check_zone *zone, uint64_t number);

/* A cell of the array's zone, or NULL. */
static inline check_cell *check_cell_at(checker *c, check_array *array, uint64_t index) {
    if (!array->page || array->page->number != index / CHECK_PAGE_CELLS)
        array->page = check_find_page(c, array->zone, index / CHECK_PAGE_CELLS);
    return array->page ? &array->page->cells[index % CHECK_PAGE_CELLS] : NULL;
}

/* ---- order.c ---- */

bool check_can_release(const vm_launch *launch);

/* Whether an access happens before all that is left of the batch, or of one lane in it. */
bool check_group_knows(const checker *c, check_record record);
bool check_lane_knows(const checker *c, uint32_t lane, check_record record);

/* The two halves of an atomic. A write that is not an `update` ends the release sequence. */
void check_receive(checker *c, const check_event *event, check_cell *cell, vm_ordering ordering);
void check_send(checker *c, const check_event *event, check_cell *cell, vm_ordering ordering,
                bool update);
void check_silence(checker *c, check_signal *signal);

/* Ends a step that has this order. */
void check_finish_step(vm_batch *batch, kernel_order order);
void check_order_group(checker *c);
void check_forget_batch(checker *c);

/* ---- report.c. Each stops the launch. ---- */

void check_report_race(const check_event *event, check_record earlier);
void check_report_unwritten(const check_event *event);
void check_report_barrier(vm_batch *batch, uint32_t absent, const vm_step *parted);

#endif
