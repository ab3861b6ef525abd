/* The cost function for schedules. */
#ifndef FALLBACK_JIT_PRICE_H
#define FALLBACK_JIT_PRICE_H

#include "fallback/jit.h"
#include "fallback/jit/records.h"
#include "fallback/jit/schedule.h"
#include "fallback/jit/windows.h"
#include "translator/axes.h"

typedef struct jit_pricer {
    const ir_function *f;
    const ir_axes *of;   /* along every axis */
    ir_value phase;      /* the one to price, or 0 for the whole function */
    const int64_t *size; /* of the range, or for a phase, of the group */
    const jit_record *const *records;
    const jit_window *windows;
    ir_value *last_use; /* by value; for one that a loop uses but does not make, the loop's END */
    float *scratch;     /* by value */
    float *crowding;    /* by instruction: the registers in use there, under the latest schedule */
    float *trips;       /* by LOOP: how many it is likely to make; negative if they are spread */
    float *divisors;    /* by DIV or REM of integers: the likely one, or 0 */
    /* By access in a loop: how many sets of the nearest cache the items along each axis are likely
     * to fall in, or 0 if that is no concern. */
    uint8_t (*sets)[KERNEL_MAX_AXES];
} jit_pricer;

/* A failure shows in the context. */
jit_pricer jit_begin_pricing(const ir_function *f, const int64_t *size, const bool *bets);

static inline ir_value jit_priced_end(const jit_pricer *pricer) {
    return pricer->phase ? ir_end(pricer->f, pricer->phase) : pricer->f->code.count;
}

/* The size of a short axis of the range, if that is known; otherwise 0. */
static inline int jit_short_size(const jit_pricer *pricer, int axis) {
    const ir_assumptions *assumed = &pricer->f->context->assumptions;
    bool is_short = !pricer->phase && pricer->size[axis] < JIT_LONG_AXIS;
    return is_short && ir_is_known(assumed, VM_WORD_SIZE + axis)
               ? (int)assumed->words[VM_WORD_SIZE + axis]
               : 0;
}

static inline bool jit_divides_group(const jit_schedule *schedule, const int64_t *size, int axis) {
    return size[axis] % jit_span(schedule, axis) == 0;
}

/* Rough cycles for each work-item, or infinity if the schedule makes no sense for the range. */
double jit_price(const jit_pricer *pricer, const jit_schedule *schedule);

#endif
