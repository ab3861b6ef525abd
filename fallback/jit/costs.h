/* What one instruction costs under a schedule, on a typical processor of this instruction set. */
#ifndef FALLBACK_JIT_COSTS_H
#define FALLBACK_JIT_COSTS_H

#include "fallback/jit/price.h"

enum { JIT_CALL_CYCLES = 30 };

typedef struct jit_costing {
    const jit_pricer *pricer;
    const ir_function *f;
    const ir_axes *of;
    jit_schedule schedule;
    int along;     /* the lane axis */
    unsigned axes; /* those along which a batch has more than one item */
    int depth;     /* of the loops around the instruction */
} jit_costing;

static inline ir_motion jit_lane_motion(const jit_costing *p, ir_value v) {
    return p->axes >> p->along & 1 ? p->of[v].along[p->along] : (ir_motion){0};
}

static inline bool jit_is_vector(const jit_costing *p, ir_value v) {
    return p->schedule.lanes > 1 && jit_lane_motion(p, v).gait == IR_IRREGULAR;
}

int jit_parts_along(const jit_costing *p, unsigned axes);

/* The registers that hold a value. A linear one needs only its first lane. */
double jit_registers_for(const jit_costing *p, ir_value v);

/* In cycles, for the whole batch. */
double jit_throughput(const jit_costing *p, ir_value v);
double jit_latency(const jit_costing *p, ir_value v);

/* In widened instructions, each weighed by how long it takes to compile. */
double jit_code_size(const jit_costing *p, ir_value v);

#endif
