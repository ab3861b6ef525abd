/* Cuts a launch into stages, in order, so that it can change units between them. */
#ifndef SCHEDULER_STAGES_H
#define SCHEDULER_STAGES_H

#include "scheduler/portion.h"

/* What is left: the rest of one pass, from `next` along `axis`, and the passes after it. */
typedef struct stages {
    const vm_launch *launch;
    portion rest; /* its box is the whole range */
    int axis;     /* -1 until a pass is first cut */
    int64_t next;
} stages;

static inline stages stages_start(const vm_launch *launch, const portion *all) {
    return (stages){.launch = launch, .rest = *all, .axis = -1};
}

static inline bool stages_are_done(const stages *s) {
    return s->rest.first_pass == s->rest.end_pass;
}

double stages_items_left(const stages *s);

/* The next stage, which has about that many items, or fewer where a pass ends. */
portion stages_peek(stages *s, double items);

/* Moves past the stage that stages_peek gave. */
void stages_advance(stages *s, const portion *stage);

#endif
