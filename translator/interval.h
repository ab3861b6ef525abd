/* Arithmetic on intervals of integers. */
#ifndef TRANSLATOR_INTERVAL_H
#define TRANSLATOR_INTERVAL_H

#include "support/integer.h"
#include "vm/opcode.h"
#include "vm/type.h"

/* A bool is 0 or 1. A float has no bounds, and so has every i64; so has a u64 that may not fit one.
 */
typedef struct ir_interval {
    int64_t low, high;
} ir_interval;

static const ir_interval ir_anything = {INT64_MIN, INT64_MAX}, ir_nothing = {INT64_MAX, INT64_MIN};

static inline ir_interval ir_exactly(int64_t value) {
    return (ir_interval){value, value};
}

static inline ir_interval ir_hull(ir_interval a, ir_interval b) {
    return (ir_interval){least(a.low, b.low), greatest(a.high, b.high)};
}

/* What both allow; or `a` if that is nothing, as it may be in code that never runs. */
static inline ir_interval ir_meet(ir_interval a, ir_interval b) {
    ir_interval both = {greatest(a.low, b.low), least(a.high, b.high)};
    return both.low <= both.high ? both : a;
}

static inline bool ir_covers(ir_interval outer, ir_interval inner) {
    return outer.low <= inner.low && inner.high <= outer.high;
}

bool ir_has_interval(kernel_type type);
ir_interval ir_interval_of_type(kernel_type type);

/* For ADD, SUB, MUL, MIN or MAX on i64. It is anything if the operation may wrap. */
ir_interval ir_interval_combine(kernel_op op, ir_interval a, ir_interval b);

/* For any PURE opcode whose first operand is of type `from`. */
ir_interval ir_interval_apply(kernel_op op, kernel_type from, kernel_type to,
                              const ir_interval *operands);

#endif
