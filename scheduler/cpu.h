/* Runs launches on the pool. */
#ifndef SCHEDULER_CPU_H
#define SCHEDULER_CPU_H

#include "scheduler/units.h"
#include "scheduler/variants.h"

typedef struct cpu_request {
    unit_kind tiers; /* UNIT_VM; UNIT_JIT, with the variant compiled; or UNIT_CPU for both */
    variant *variant;
    bool alone; /* stay on the calling thread */
    const portion *part;
} cpu_request;

typedef struct cpu_outcome {
    bool native; /* whether native code finished the launch */
    int64_t interpreted;
} cpu_outcome;

/* It cannot decline. The launch may stop early: see launch->status. */
cpu_outcome cpu_execute(const cpu_request *request, vm_launch *launch);

#endif
