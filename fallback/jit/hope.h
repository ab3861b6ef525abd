/* Where hopeful code may take something for granted, and give its batch up if that is wrong. */
#ifndef FALLBACK_JIT_HOPE_H
#define FALLBACK_JIT_HOPE_H

#include "translator/passes.h"

/* By instruction. */
typedef struct jit_hope {
    /* The batch has changed nothing that it could read, so it can be run again. */
    bool *repeatable;
    /* That, and it is in no loop: what fails for most batches on some trip is no good bet. */
    bool *bets;
    bool idempotent; /* all of the function is repeatable, so an item may run twice */
} jit_hope;

/* For the whole function or, if it is cut into phases, for each. A failure shows in the context. */
jit_hope jit_find_hope(const ir_function *f);

#endif
