/* Sums over a function's accesses. */
#include "translator/traffic.h"

#include "translator/axes.h"
#include "translator/loops.h"

#include <math.h>
#include <stdlib.h>

enum {
    LINE_BYTES = 128, /* neighbours that are further apart share no transfer */
    LOOP_WEIGHT = 8,  /* the trips that a loop is taken to make */
};

static bool reaches_global_memory(const ir_function *f, ir_value v) {
    const ir_instruction *at = ir_at(f, v);
    if (at->op == IR_ATOMIC)
        return ir_atomic_at(f, v).space == KERNEL_GLOBAL;
    return (at->op == IR_LOAD || at->op == IR_STORE || at->op == IR_LOAD_PACK ||
            at->op == IR_STORE_PACK) &&
           at->immediate == KERNEL_GLOBAL;
}

double ir_traffic_along(const ir_function *f, int axis) {
    const ir_axes *of = ir_analyse_axes(f, IR_ALL_AXES, NULL);
    double bytes = 0;
    for (ir_value v = 1; of && v < f->code.count; v++) {
        if (!reaches_global_memory(f, v))
            continue;
        ir_motion motion = of[ir_operand(f, v, 1)].along[axis];
        double own =
            motion.gait == IR_IRREGULAR ? LINE_BYTES : fmin(abs(motion.stride), LINE_BYTES);
        for (ir_value loop = ir_loop_around(f, v); loop; loop = ir_loop_around(f, loop))
            own *= LOOP_WEIGHT;
        bytes += ir_at(f, v)->op == IR_LOAD ? own : 2 * own; /* a line is read, to be written */
    }
    return bytes;
}

double ir_reach_along(const ir_function *f, int axis) {
    ir_sampler here = {.f = f}, next = {.f = f};
    next.step[axis] = 1;
    double bytes = 0;
    for (ir_value v = 1; v < f->code.count; v++) {
        if (!reaches_global_memory(f, v))
            continue;
        ir_sample from = ir_sample_of(&here, ir_operand(f, v, 1));
        ir_sample to = ir_sample_of(&next, ir_operand(f, v, 1));
        bytes += from.known && to.known ? fabs((double)(int64_t)(to.bits - from.bits)) : 0;
    }
    return bytes;
}
