/* A part of a launch that one unit runs: a box of its range, for some of its passes. */
#ifndef SCHEDULER_PORTION_H
#define SCHEDULER_PORTION_H

#include "vm/launch.h"

/* The box may be empty. If the kernel cooperates, it is made of whole groups. */
typedef struct portion {
    vm_slice box;
    int64_t first_pass, end_pass;
} portion;

static inline portion portion_of_all(const uint64_t *words, int64_t passes) {
    portion all = {.end_pass = passes};
    for (int a = 0; a < KERNEL_MAX_AXES; a++) {
        all.box.begin[a] = (int64_t)words[VM_WORD_OFFSET + a];
        all.box.end[a] = all.box.begin[a] + (int64_t)words[VM_WORD_SIZE + a];
    }
    return all;
}

static inline double portion_passes(const portion *part) {
    return (double)(part->end_pass - part->first_pass);
}

/* Over all its passes. */
static inline double portion_items(const portion *part) {
    double items = portion_passes(part);
    for (int a = 0; a < KERNEL_MAX_AXES; a++)
        items *= (double)(part->box.end[a] - part->box.begin[a]);
    return items;
}

#endif
