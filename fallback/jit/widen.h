/* Applies a schedule: from a scalar function of one work-item to a function that runs rows of
 * batches, from its ids up to its LIMITs. */
#ifndef FALLBACK_JIT_WIDEN_H
#define FALLBACK_JIT_WIDEN_H

#include "fallback/jit/schedule.h"

typedef enum jit_mode {
    /* Runs everything, with a mask for the last batch. It has one part. */
    JIT_GENERAL,
    /* Runs whole batches only. Where a batch can be run again unharmed, it takes for granted that
     * checks pass and that mostly linear values are linear, and gives up the run when not. */
    JIT_HOPEFUL,
    /* The same, but the last batch of a row steps back to end at its limit. */
    JIT_OVERLAPPING,
} jit_mode;

/* A failure shows in the context. */
ir_function jit_widen(const ir_function *scalar, const jit_schedule *schedule, jit_mode mode);

/* For a kernel that is cut into phases, the function that runs one group. Each phase has both
 * versions. */
ir_function jit_widen_phases(const ir_function *scalar, const jit_phase_plan *plans);

#endif
