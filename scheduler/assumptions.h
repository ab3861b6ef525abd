/* Which bits of a launch's words a compile takes for granted, for the pool and for devices alike.
 */
#ifndef SCHEDULER_ASSUMPTIONS_H
#define SCHEDULER_ASSUMPTIONS_H

#include "translator/ir.h"

enum { MOST_PRECEDENTS = 16 };

/* The words of the launches that the kernel has been compiled for so far. */
typedef struct precedents {
    const uint64_t *words[MOST_PRECEDENTS];
    int count;
} precedents;

/* Each sets bits of `fixed`, as in ir_assumptions, which starts zeroed. The second takes only what
 * seldom changes: which axes the range has, and that its ids and the extents are not huge. */
void assumptions_choose(const vm_function *kernel, const precedents *earlier, const uint64_t *words,
                        uint64_t *fixed);
void assumptions_choose_few(const vm_function *kernel, const precedents *earlier,
                            const uint64_t *words, uint64_t *fixed);

static inline bool assumptions_hold(const vm_function *kernel, const ir_assumptions *assumed,
                                    const uint64_t *words) {
    uint64_t changed = 0;
    for (uint32_t w = 0; w < kernel->word_count; w++)
        changed |= (assumed->words[w] ^ words[w]) & assumed->fixed[w];
    return !changed;
}

/* Whether every stride that is short in these words is known. */
bool assumptions_know_strides(const vm_function *kernel, const ir_assumptions *assumed,
                              const uint64_t *words);

#endif
