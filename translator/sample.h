/* What values turn out to be in one work-item of the launch that a variant is made for, by
 * default on the first trip of each loop. It guides bets and prices, and proves nothing. */
#ifndef TRANSLATOR_SAMPLE_H
#define TRANSLATOR_SAMPLE_H

#include "translator/loops.h"

typedef struct ir_sample {
    bool known; /* what depends on memory is not */
    uint64_t bits;
} ir_sample;

/* Zeroed but for the function, which may still be growing, and any step to a nearby item. */
typedef struct ir_sampler {
    const ir_function *f;
    int64_t step[KERNEL_MAX_AXES];
    bool late;       /* counters are as in a late trip of their loops, which must be complete */
    ir_counted loop; /* the latest one */
    VECTOR(ir_sample) of;
} ir_sampler;

ir_sample ir_sample_of(ir_sampler *sampler, ir_value v);

/* Items a little way in from the corners of the range. */
typedef struct ir_corners {
    ir_sampler at[1 << KERNEL_MAX_AXES];
} ir_corners;

ir_corners ir_begin_corners(const ir_function *f);
bool ir_holds_at_corners(ir_corners *corners, ir_value condition);

/* The result of a bytecode operation on samples. */
ir_sample ir_try(const ir_function *f, ir_value v, const ir_sample *operands);

/* The trips of a loop, halved if it may be left early, or `otherwise` if they are not known. */
double ir_sample_trips(ir_sampler *sampler, ir_value loop, double otherwise);

#endif
