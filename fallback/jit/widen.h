/* Applies a schedule: from a scalar function of one work-item to a function that runs batches
 * along the lane axis, from its ids up to its LIMIT. */
#ifndef FALLBACK_JIT_WIDEN_H
#define FALLBACK_JIT_WIDEN_H

#include "fallback/jit/schedule.h"

typedef enum jit_mode {
    /* Runs everything, with a mask for the last batch. It has one part. */
    JIT_GENERAL,
    /* Runs whole batches only. Where a batch can be run again unharmed, it takes for granted that
     * checks pass and that mostly linear indices are linear, and gives up the run when not. */
    JIT_HOPEFUL,
    /* Runs one group of a kernel that is cut into phases, with a schedule for each phase. */
    JIT_PHASES,
} jit_mode;

/* A failure shows in the context. */
ir_function jit_widen(const ir_function *scalar, const jit_schedule *schedules, jit_mode mode);

#endif
