/* Lanes over a loop whose trips may run in any order. */
#ifndef TRANSLATOR_SPREAD_H
#define TRANSLATOR_SPREAD_H

#include "translator/passes.h"
#include "translator/reductions.h"

/* Copies the loop so that it takes IR_SPREAD trips at once, along IR_LOOP_AXIS. Its counter has 32
 * bits or more. This leaves variables, and gives the last instruction that it has dealt with. */
ir_value ir_spread_loop(ir_rewrite *r, ir_value loop, const ir_parallel_loop *plan);

#endif
