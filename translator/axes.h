/* How each value changes from one work-item to the next, along each axis. Only work-items that are
 * active together are compared, so a loop's counter is still even when its exit is not. */
#ifndef TRANSLATOR_AXES_H
#define TRANSLATOR_AXES_H

#include "translator/ir.h"

typedef enum ir_gait {
    IR_STILL,  /* the same for all */
    IR_LINEAR, /* grows by the stride, wrapping as its type does */
    /* Linear over most runs, such as a clamped or a checked index: whether it is over a given run
     * can be told from the run's first and last values. */
    IR_MOSTLY_LINEAR,
    IR_IRREGULAR,
} ir_gait;

typedef struct ir_motion {
    uint8_t gait;    /* ir_gait */
    uint16_t weight; /* how many mostly linear operations the value is made of */
    int32_t stride;  /* 0 unless it is linear or mostly linear */
} ir_motion;

/* Sets of axes have a bit for each. */
enum { IR_RANGE_AXES = (1 << KERNEL_MAX_AXES) - 1, IR_ALL_AXES = (1 << IR_AXES) - 1 };

typedef struct ir_axes {
    ir_motion along[IR_AXES];
    /* For a value: the axes along which it is not still. For a region: those along which items
     * that enter it together may leave it apart, which makes it divergent. */
    uint8_t varies;
    /* For a region: the axes along which some of those items may break past it while others stay.
     */
    uint8_t escapes;
    bool agreed; /* for an IF or a BREAK_IF: its condition is taken to be still, on a bet */
} ir_axes;

static inline bool ir_is_irregular(const ir_axes *value) {
    bool irregular = false;
    for (int a = 0; a < IR_AXES; a++)
        irregular |= value->along[a].gait == IR_IRREGULAR;
    return irregular;
}

/* By value, for scalar IR; NULL if memory runs out. Ids are still along all but the given axes.
 *
 * `bets` may be NULL, or marks the instructions at which the caller can recover from a wrong guess.
 * There, a branch on a mostly linear condition is agreed, and masks that may well leave the low
 * bits of an index alone count as mostly linear. */
const ir_axes *ir_analyse_axes(const ir_function *f, unsigned axes, const bool *bets);

typedef struct ir_axes_rules {
    unsigned axes;
    const bool *bets;
    /* May be NULL. A value that it refuses is irregular. It may read the results so far. */
    bool (*may_be_regular)(const void *user, ir_value v);
    const void *user;
} ir_axes_rules;

/* The same under stricter rules, into `of`, which is zeroed but for any regions that are to count
 * as divergent. */
const ir_axes *ir_settle_axes(const ir_function *f, const ir_axes_rules *rules, ir_axes *of);

#endif
