/* Finds out whether a loop's trips may run in any order, and so side by side. */
#ifndef TRANSLATOR_REDUCTIONS_H
#define TRANSLATOR_REDUCTIONS_H

#include "translator/loops.h"

enum { IR_MOST_REDUCTIONS = 16 };

/* How an argument of the loop comes by its last value. */
typedef struct ir_reduction {
    uint8_t op; /* ADD, MUL, AND, OR, XOR, MIN or MAX of the trips' values; or SELECT */
    /* For SELECT: it takes its value from the first trip that has the least or greatest value of
     * the argument at this position, which may be its own. */
    uint8_t leader;
    bool greatest;
    bool ordered; /* for ADD: each trip adds at most one float, and they must be added in turn */
} ir_reduction;

typedef struct ir_parallel_loop {
    ir_counted counted;                  /* with no counter if the trips must keep their order */
    bool searches;                       /* it carries and changes nothing, but may be left early */
    ir_reduction of[IR_MOST_REDUCTIONS]; /* by argument, but for the counter */
} ir_parallel_loop;

/* `marks` is zeroed room, by value. Checks do not count against the loop. */
ir_parallel_loop ir_find_parallel(const ir_function *f, ir_value loop, ir_value *marks);

#endif
