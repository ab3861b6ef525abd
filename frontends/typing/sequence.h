/* What has a length and items: tuples, ranges, arrays, and zips and reversals of those. */
#ifndef FRONTENDS_TYPING_SEQUENCE_H
#define FRONTENDS_TYPING_SEQUENCE_H

#include "frontends/typing/value.h"

/* A tuple is one that the kernel made, or one of the language's objects. The second of these gives
 * either as the first kind, with just the items that have positions. */
bool sequence_is_tuple(const value *v);
const value *sequence_tuple(typer *t, const value *tuple);

/* One with the items of both, of the kind of the first. */
const value *sequence_append(typer *t, const value *a, const value *b);
const value *sequence_operate(typer *t, kernel_operation operation, const value *tuple,
                              const value *b);

term *sequence_length(typer *t, const value *v);

/* The value itself; but where none marks a missing item, a tuple that may hold it is refused. */
const value *sequence_without_holes(typer *t, const value *v);

/* The item at a position that counts from 0, and is below the length. */
const value *sequence_item(typer *t, const value *v, term *position);

/* v[key], for a tuple or a range. */
const value *sequence_get(typer *t, const value *v, const value *key);

/* The items as a tuple: exactly `wanted`, or with KERNEL_PACK as many as there are. */
const value *sequence_spread(typer *t, const value *v, int wanted);

/* The position of the user's index. `length` is needed where negative ones count from the end. */
term *sequence_position(typer *t, term *index, term *length);

/* A slice takes every step'th from low up to high, starting at the top if the step is negative. */
typedef struct sequence_bounds {
    term *low, *high, *step;
} sequence_bounds;

sequence_bounds sequence_clamp(typer *t, const value *slice, term *length);

static inline bool sequence_takes_all(const value *key) {
    return key->kind == VALUE_SLICE && key->items[0]->kind == VALUE_NONE &&
           key->items[1]->kind == VALUE_NONE && key->items[2]->kind == VALUE_NONE;
}

/* ---- Loops ---- */

const value *loop_range(typer *t, term *start, term *stop, term *step, bool inclusive);
term *loop_range_length(typer *t, const value *range);

/* Each gives an iterator. */
const value *loop_iterate(typer *t, const value *sequence);
const value *loop_count(typer *t, const value *start, const value *limit, const value *step);

/* Whether an iterator is at its end; and if not, its item and the iterator after that. */
term *loop_is_done(typer *t, const value *iterator);
const value *loop_next(typer *t, const value *iterator, const value **item);

/* Combines two values. A loop that calls it has to settle its types first. */
typedef struct loop_operator {
    const value *(*combine)(typer *t, const value *a, const value *b, const void *context);
    const void *context;
} loop_operator;

/* Variables that can hold `start`, and what the operator makes of them and the item, or of two of
 * them if the item is NULL. They are set to `start`. */
const value *loop_accumulator(typer *t, uint32_t owner, const value *start, const value *item,
                              loop_operator how);

/* What such variables hold now. */
const value *loop_read(typer *t, const value *variables);

/* Combines `start`, or the first item if that is NULL, with each item in turn. */
const value *loop_fold(typer *t, const value *sequence, const value *start, loop_operator how);

#endif
