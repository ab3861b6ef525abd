/* Where the rest of a launch under "auto" should run, given what its stages so far have shown. */
#ifndef SCHEDULER_JOURNEY_H
#define SCHEDULER_JOURNEY_H

#include "scheduler/offer.h"
#include "scheduler/stages.h"

typedef enum journey_step {
    STEP_POOL,
    STEP_POOL_FOR_NOW, /* the answer may differ after another stage */
    STEP_DEVICE,
} journey_step;

/* Times are in nanoseconds. */
typedef struct journey {
    offer *offer;
    forecast *forecast;
    stages stages;
    workload whole;

    /* What the stages have shown: */
    double pool_items, pool_time; /* of those on the pool whose pace will last */
    bool failed;                  /* the device has */
    bool unbuilt;                 /* it lacks the program */

    /* The time that this launch has already counted towards finding a GPU, and towards a build: */
    double pleaded_for_gpu, pleaded_for_build;

    /* The latest decision: */
    const device_costs *gpu;
    double on_pool, on_device; /* the time of the rest; 0 if there is no forecast */
    const char *why;           /* NULL if the report has it already */
} journey;

journey journey_start(offer *o, const portion *all);

/* It may start work in the background, and never waits for any. After the device has been seen to
 * fail or to lack the program, it is not chosen again for as long as that holds. */
journey_step journey_choose(journey *j);

/* What is known of that much of the launch on j->gpu, before it has run there. */
workload journey_device_workload(const journey *j, double items, double passes);

#endif
