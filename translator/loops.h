/* Loops that count. */
#ifndef TRANSLATOR_LOOPS_H
#define TRANSLATOR_LOOPS_H

#include "translator/ir.h"

/* A loop that begins each trip by leaving if an integer counter has reached a limit, which the loop
 * does not change. The counter may yet wrap, unless it moves by 1 towards a limit that it excludes.
 */
typedef struct ir_counted {
    ir_value counter; /* the ARGUMENT, or 0 if the loop is not of this kind */
    ir_value start, limit;
    ir_value exit; /* the BREAK_IF */
    int64_t step;
    bool spread;    /* each repeat makes IR_SPREAD trips, of a step of 1 */
    bool inclusive; /* there is a trip with the counter at the limit */
    bool sole_exit; /* nothing else leaves the loop, and this leaves no other region */
} ir_counted;

ir_counted ir_count_loop(const ir_function *f, ir_value loop);

/* What a loop passes to one of its arguments: at first, and after a trip or 0 if it never repeats.
 */
ir_value ir_first_of(const ir_function *f, ir_value argument);
ir_value ir_next_of(const ir_function *f, ir_value argument);

/* Whether an instruction inside the loop is a break out of it. */
bool ir_leaves(const ir_function *f, ir_value v, ir_value loop);

/* The innermost, or 0. */
ir_value ir_loop_around(const ir_function *f, ir_value v);

bool ir_is_innermost(const ir_function *f, ir_value loop);

#endif
