/* A schedule says which work-items native code runs together, as one batch. */
#ifndef FALLBACK_JIT_SCHEDULE_H
#define FALLBACK_JIT_SCHEDULE_H

#include "translator/ir.h"

enum { JIT_MAX_LANES = 64, JIT_MAX_PARTS = 16, JIT_RIVALS = 2 };

/* A vector's lanes are consecutive items along `axis`. A batch is a box of such vectors, called its
 * parts: `copies` of them along each axis.
 *
 * If there are any copies along IR_LOOP_AXIS, the lanes are instead consecutive trips of the inner
 * loops, and `axis` only says which way batches follow one another. */
typedef struct jit_schedule {
    int axis, lanes;
    int copies[IR_AXES];
} jit_schedule;

static const jit_schedule jit_scalar_schedule = {0, 1, {1, 1, 1}};

static inline int jit_lane_axis(const jit_schedule *schedule) {
    return schedule->copies[IR_LOOP_AXIS] ? IR_LOOP_AXIS : schedule->axis;
}

static inline int jit_copies(const jit_schedule *schedule, int axis) {
    return schedule->copies[axis] ? schedule->copies[axis] : 1;
}

/* The length of a batch along an axis. */
static inline int jit_span(const jit_schedule *schedule, int axis) {
    return jit_copies(schedule, axis) * (axis == jit_lane_axis(schedule) ? schedule->lanes : 1);
}

static inline int jit_part_count(const jit_schedule *schedule) {
    return schedule->copies[0] * schedule->copies[1] * schedule->copies[2] *
           jit_copies(schedule, IR_LOOP_AXIS);
}

/* The set of axes along which a batch is longer than 1. */
static inline unsigned jit_long_axes(const jit_schedule *schedule) {
    unsigned axes = 0;
    for (int a = 0; a < IR_AXES; a++)
        axes |= (jit_span(schedule, a) > 1) << a;
    return axes;
}

static inline int jit_batch_items(const jit_schedule *schedule) {
    return schedule->lanes * jit_part_count(schedule);
}

/* Whether items that do this atomic to one element may combine their values first. */
static inline bool jit_combines(ir_atomic atomic) {
    return atomic.dropped && atomic.op >= KERNEL_OP_ATOMIC_ADD;
}

/* Whether the kernel must run one item at a time, because its items call out. */
static inline bool jit_must_be_scalar(const vm_function *kernel) {
    return kernel->features & (VM_USES_PRINT | VM_USES_HOST);
}

/* One kernel, made ready for each way to lay lanes. Those that are ruled out have no code. */
typedef struct jit_forms {
    ir_function scalar, along[IR_AXES];
} jit_forms;

/* The schedule that KERNELCAST_SCHEDULE forces, or else the cheapest for a range of this size. The
 * second is the cheapest that lays its lanes another way; it has 0 lanes unless it may well be
 * better. */
kernel_status jit_choose_schedules(const jit_forms *forms, const int64_t *size,
                                   jit_schedule schedules[JIT_RIVALS]);

/* The condition of an `if` that holds all that a phase does, or 0. */
ir_value jit_sole_condition(const ir_function *f, ir_value phase);

/* The hopeful copies divide the group, and the general schedule has one part along the same axis.
 */
typedef struct jit_phase_plan {
    jit_schedule hopeful, general;
} jit_phase_plan;

/* The same for each phase in turn, in the context's arena, or NULL with the error set. `costliest`
 * gets the schedule of the phase that is likely to take longest. Without `copies`, the code is
 * smaller. */
jit_phase_plan *jit_plan_phases(const ir_function *f, bool copies, jit_schedule *costliest);

/* As KERNELCAST_SCHEDULE spells it. */
void jit_name_schedule(const jit_schedule *schedule, char *text, size_t size);

#endif
