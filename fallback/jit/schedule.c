/* Chooses a schedule: every plausible one is priced, and the cheapest wins. */
#include "fallback/jit/schedule.h"

#include "fallback/jit/price.h"
#include "support/error.h"
#include "translator/passes.h"

#include <math.h>
#include <stdlib.h>

typedef struct search {
    jit_pricer pricer;
    jit_schedule best;
    double lowest;
} search;

static void consider(search *s, jit_schedule schedule) {
    double price = jit_price(&s->pricer, &schedule);
    if (price < s->lowest)
        s->lowest = price, s->best = schedule;
}

/* Every batch of one vector shape: copies along its own axis, and along one other. */
static void consider_copies(search *s, int axis, int lanes) {
    for (int other = (axis + 1) % KERNEL_MAX_AXES; other != axis;
         other = (other + 1) % KERNEL_MAX_AXES)
        for (int along = 1; along <= JIT_MAX_PARTS; along *= 2)
            for (int across = 1; along * across <= JIT_MAX_PARTS; across *= 2) {
                jit_schedule schedule = {axis, lanes, {1, 1, 1}};
                schedule.copies[axis] = along;
                schedule.copies[other] = across;
                consider(s, schedule);
            }
}

/* Enough to fill a register with the narrowest data, or a few where that spreads a call's cost. */
static int most_lanes(const jit_pricer *p) {
    int size = 4;
    for (ir_value v = 1; v < p->f->code.count; v++) {
        const ir_instruction *at = ir_at(p->f, v);
        int own = ir_is_math(p->f, v) ? 2 : (int)kernel_type_size(at->type.element);
        if (p->of[v].varies && at->type.element > KERNEL_BOOL && own < size)
            size = own;
    }
    return jit_vector_bytes(vm_cpu_isa()) / size;
}

static kernel_status parse_schedule(const char *text, jit_schedule *schedule) {
    int *fields[] = {&schedule->axis, &schedule->lanes, &schedule->copies[0], &schedule->copies[1],
                     &schedule->copies[2]};
    bool valid = true;
    const char *at = text;
    for (size_t i = 0; i < COUNT_OF(fields) && valid; i++) {
        char *end;
        long number = strtol(at, &end, 10);
        valid = end != at && *end == ",,xx"[i] && number >= (i > 0) && number <= JIT_MAX_LANES;
        *fields[i] = (int)number;
        at = end + 1;
    }
    if (valid && schedule->axis < KERNEL_MAX_AXES && !(schedule->lanes & (schedule->lanes - 1)) &&
        jit_part_count(schedule) <= JIT_MAX_PARTS)
        return KERNEL_OK;
    return error_set(KERNEL_ERROR_UNIT,
                     "KERNELCAST_SCHEDULE is '%.32s', not like 0,8,2x4x1: an axis, a power of two "
                     "up to %d for the lanes, and copies whose product is at most %d",
                     text, JIT_MAX_LANES, JIT_MAX_PARTS);
}

kernel_status jit_choose_schedule(const ir_function *f, const int64_t *size,
                                  jit_schedule *schedule) {
    *schedule = (jit_schedule){0, 1, {1, 1, 1}};
    const char *forced = getenv("KERNELCAST_SCHEDULE");
    if (jit_must_be_scalar(f->context->kernel))
        return KERNEL_OK;
    if (forced && *forced)
        return parse_schedule(forced, schedule);

    search s = {.pricer = {f, ir_analyse_axes(f, (1U << KERNEL_MAX_AXES) - 1), size,
                           ARENA_NEW(&f->context->memory, float, f->code.count)},
                .best = *schedule,
                .lowest = INFINITY};
    if (ir_failed(f->context))
        return ir_status(f->context);
    int fewest = jit_vector_bytes(vm_cpu_isa()) / (int)sizeof(double);
    for (int axis = 0; axis < KERNEL_MAX_AXES; axis++) {
        for (int lanes = most_lanes(&s.pricer); lanes >= fewest; lanes /= 2)
            consider_copies(&s, axis, lanes);
        consider(&s, (jit_schedule){axis, 1, {1, 1, 1}});
    }
    *schedule = s.best;
    return KERNEL_OK;
}

void jit_name_schedule(const jit_schedule *schedule, char *text, size_t size) {
    snprintf(text, size, "%d,%d,%dx%dx%d", schedule->axis, schedule->lanes, schedule->copies[0],
             schedule->copies[1], schedule->copies[2]);
}
