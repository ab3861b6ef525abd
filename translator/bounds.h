/* Symbolic intervals: code that works out, ahead of a stretch of a function, the least and greatest
 * that its integers can be, from the launch's arguments, the ids and the limits of loops. */
#ifndef TRANSLATOR_BOUNDS_H
#define TRANSLATOR_BOUNDS_H

#include "translator/intervals.h"
#include "translator/passes.h"

/* An i64 of the new function, with constant bounds of its own. */
typedef struct ir_bound {
    ir_value value;
    ir_interval range;
} ir_bound;

typedef struct ir_bounds {
    ir_bound low, high;
    ir_value exact; /* the value itself, of whatever type, if that can be computed ahead */
    ir_value needs; /* the bounds hold if this does */
    ir_value place; /* where they were made */
} ir_bounds;

typedef struct ir_bounder {
    ir_rewrite *rewrite;
    const ir_interval *intervals; /* of the old function */
    ir_bounds *made;              /* by old value */
} ir_bounder;

/* False if memory has run out. */
bool ir_bounder_begin(ir_bounder *b, ir_rewrite *r);

/* Emits the bounds of an old value, when everything before the old instruction `place` has been
 * copied. They hold for every trip of the loops that start there or later, past their exit tests,
 * whichever way any branch goes. */
ir_bounds ir_bounds_of(ir_bounder *b, ir_value place, ir_value v);

#endif
