/* Constant bounds on each integer and bool of a function. */
#ifndef TRANSLATOR_INTERVALS_H
#define TRANSLATOR_INTERVALS_H

#include "translator/interval.h"
#include "translator/ir.h"

/* By value; NULL if memory runs out. A bound holds where its value is defined, and may not if the
 * instruction is moved above a branch or a check. */
const ir_interval *ir_find_intervals(const ir_function *f);

/* The same; and by CHECK or ASSERT, whether it is sure to pass. */
const ir_interval *ir_find_passing(const ir_function *f, bool *passes);

#endif
