/* Constant bounds on each i64 and bool. */
#ifndef TRANSLATOR_INTERVALS_H
#define TRANSLATOR_INTERVALS_H

#include "translator/ir.h"

typedef struct ir_interval {
    int64_t low, high;
} ir_interval;

/* By value, with every i64 for any other type; NULL if memory runs out. */
const ir_interval *ir_find_intervals(const ir_function *f);

#endif
