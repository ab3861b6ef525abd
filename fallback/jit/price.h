/* The cost function for schedules. */
#ifndef FALLBACK_JIT_PRICE_H
#define FALLBACK_JIT_PRICE_H

#include "fallback/jit/schedule.h"
#include "translator/axes.h"

typedef struct jit_pricer {
    const ir_function *f;
    const ir_axes *of;   /* along every axis */
    const int64_t *size; /* of the range */
    float *scratch;      /* by value */
} jit_pricer;

/* Rough cycles for each work-item, or infinity if the schedule makes no sense for the range. */
double jit_price(const jit_pricer *pricer, const jit_schedule *schedule);

#endif
