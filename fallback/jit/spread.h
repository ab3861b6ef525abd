/* Lanes over an inner loop. */
#ifndef FALLBACK_JIT_SPREAD_H
#define FALLBACK_JIT_SPREAD_H

#include "translator/passes.h"

/* For hopeful code. Makes each loop whose trips may run in any order take IR_SPREAD of them at
 * once, along IR_LOOP_AXIS. It leaves variables. */
ir_pass jit_spread_loops;

#endif
