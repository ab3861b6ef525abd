/* Proofs that are made on the host, once for a whole launch.
 *
 * With the launch's own words for constants, intervals decide most checks and many comparisons. A
 * function may do without those, if it runs only the launches for which they are decided the same
 * way. That condition is its *premise*. */
#ifndef TRANSLATOR_PREMISE_H
#define TRANSLATOR_PREMISE_H

#include "translator/passes.h"

typedef struct ir_premise ir_premise;

/* Takes for granted what is decided for the assumptions' own words: the checks that pass, that
 * integers are not negative, that floats are small and, with `guards`, the comparisons of ids. A
 * CHECK stays, to hold its accesses in their place. The premise is made in `memory`; it is NULL if
 * there is none. */
ir_premise *ir_adopt_premise(ir_function *f, bool guards, arena *memory);

/* Removes the CHECKs that the premise covers. No pass that moves loads may follow. */
ir_pass ir_drop_proven;

/* For words that meet the function's assumptions. Threads may ask at once, and none waits. The
 * answer takes microseconds, and far less for words like those of a recent launch. */
bool ir_premise_holds(ir_premise *premise, const uint64_t *words);

#endif
