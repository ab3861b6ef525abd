/* A *tally* is an array that a kernel only ever folds values into, by one kind of atomic: a sum or
 * a histogram. Native code then updates a copy for each thread with plain instructions, and the
 * copies are folded into the array at the end of the pass. */
#ifndef SCHEDULER_TALLIES_H
#define SCHEDULER_TALLIES_H

#include "vm/launch.h"

/* The parameters for which that pays with these arguments, as in ir_assumptions.tallied. */
uint64_t tallies_choose(const vm_function *kernel, const uint64_t *words, bool disjoint);

/* The launch's words, with the addresses of fresh copies in place of those parameters'. NULL if
 * memory runs out. */
uint64_t *tallies_begin(const vm_launch *launch, uint64_t tallied);

/* Folds the copies in, and frees them. */
void tallies_end(const vm_launch *launch, uint64_t tallied, uint64_t *words);

#endif
