/* What the parts of the pass that cuts a kernel into phases share.
 *
 * The kernel's top level and the regions that sync are its *spine* (spine.h). Each
 * stretch of the spine between two cuts becomes a phase. A value of the spine that a later stretch
 * needs is derived again if that is cheap, so that indices stay linear, and is otherwise kept in a
 * cell.
 *
 * A region of the spine that all items leave together stays real control flow. One that is
 * divergent has a cell that says which items are still running in it, and the whole group walks
 * through it. */
#ifndef TRANSLATOR_PHASES_CUTTER_H
#define TRANSLATOR_PHASES_CUTTER_H

#include "translator/ids.h"
#include "translator/passes.h"
#include "translator/phases/spine.h"

typedef uint32_t cut_cell; /* a cell's number plus one; 0 for none */

typedef enum cut_home {
    CUT_KEPT,    /* in its cell, if it crosses a cut */
    CUT_DERIVED, /* made again from its operands */
    CUT_SHARED,  /* the same for all, and made outside the phases */
} cut_home;

/* Which items are active, in the forms that collectives need. Each is made on first need. */
typedef struct cut_census {
    cut_cell ballot, rank, holder;
    ir_value count;
} cut_census;

/* By old instruction. */
typedef struct cut_note {
    uint8_t home;   /* cut_home */
    uint8_t weight; /* the instructions that each item spends on deriving it */
    bool personal;  /* whether it is made from an id */
    bool crosses;
    uint32_t stretch;
    ir_value last_use;
    uint32_t epoch; /* in which the rewrite's map last had it */
    /* For a divergent region, the items running in it; and in `waiting`, those for its second arm.
     */
    cut_cell cell, waiting;
    ir_value variable; /* for a shared value; for a loop, the block that skips it */
    cut_census census; /* for a region, the one before it */
} cut_note;

typedef struct cutter {
    ir_rewrite rewrite;
    ir_group_axes group;
    cut_note *notes;
    ir_value *pending;     /* room for every value, for deriving */
    ir_value at;           /* the instruction of the spine that is being cut */
    ir_value phase;        /* the new phase that is open, or 0 */
    ir_value body;         /* the block in it that an item leaves when it stops being active */
    uint32_t epoch;        /* changes whenever new values may have gone out of scope */
    ir_value shared_until; /* the still values before this that cross a cut have been shared */
    cut_census census;
} cutter;

/* ---- values.c ---- */

/* Decides each value's home. */
void cut_survey(cutter *c);

cut_cell cut_new_cell(cutter *c, kernel_type type);
void cut_put(cutter *c, cut_cell cell, ir_value value);
ir_value cut_take(cutter *c, cut_cell cell);
ir_value cut_name(cutter *c, cut_cell cell);

/* The cell of the items that are active at c->at, or 0 if all are. */
cut_cell cut_active(const cutter *c);

/* Opens a phase for the active items, unless one is open; and closes any that is. */
void cut_open(cutter *c);
void cut_close(cutter *c);

/* An old value of the spine, in the open phase; and one that is still, outside the phases. */
ir_value cut_use(cutter *c, ir_value v);
ir_value cut_use_shared(cutter *c, ir_value v);

/* Gives an old value the new one that the open phase has made. */
void cut_define(cutter *c, ir_value v, ir_value value);

/* A new cell with a value of the open phase. */
cut_cell cut_store(cutter *c, ir_value value);

/* Closes the phase, and makes one or two bool cells false in the items that are not active. */
void cut_clear_inactive(cutter *c, cut_cell first, cut_cell second);

/* ---- collectives.c ---- */

/* Whether it is a SYNC that follows from the ids, because every item is active. */
bool cut_is_arithmetic(const cutter *c, ir_value v);
ir_value cut_derive_sync(cutter *c, kernel_op op);

void cut_sync(cutter *c, ir_value v);

/* The value of a WHOLE. */
ir_value cut_is_whole(cutter *c);

#endif
