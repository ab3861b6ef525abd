/* How each value changes from one work-item to the next, along each axis. Only work-items that are
 * active together are compared, so a loop's counter is still even when its exit is not. */
#ifndef TRANSLATOR_AXES_H
#define TRANSLATOR_AXES_H

#include "translator/ir.h"

/* The most consecutive work-items along an axis that a stride is ever applied over. */
enum { IR_LONGEST_RUN = 1024 };

typedef enum ir_gait {
    IR_STILL,  /* the same for all */
    IR_LINEAR, /* grows by the stride, wrapping as its type does */
    /* Linear over most runs, such as a clamped or a checked index: whether it is over a given run
     * can be told from the run's first and last values. */
    IR_MOSTLY_LINEAR,
    IR_IRREGULAR,
} ir_gait;

typedef struct ir_motion {
    uint8_t gait;   /* ir_gait */
    uint8_t weight; /* how many mostly linear operations the value is made of */
    int32_t stride; /* 0 unless it is linear or mostly linear */
} ir_motion;

/* Sets of axes have a bit for each. */
enum { IR_ALL_AXES = (1 << KERNEL_MAX_AXES) - 1 };

typedef struct ir_axes {
    ir_motion along[KERNEL_MAX_AXES];
    /* For a value: the axes along which it is not still. For a region: those along which items
     * that enter it together may leave it apart, which makes it divergent. */
    uint8_t varies;
    /* For a region: the axes along which some of those items may break past it while others stay.
     */
    uint8_t escapes;
    bool agreed; /* for an IF or a BREAK_IF: its condition is taken to be still, on a bet */
} ir_axes;

/* By value, for scalar IR; NULL if memory runs out. Ids are still along all but the given axes.
 *
 * `bets` may be NULL, or marks the instructions at which the caller can recover from a wrong guess.
 * There, a branch on a mostly linear condition is agreed, and masks that may well leave the low
 * bits of an index alone count as mostly linear. */
const ir_axes *ir_analyse_axes(const ir_function *f, unsigned axes, const bool *bets);

/* The same across a whole group, for a kernel that is about to be cut into phases. A value that is
 * still can be computed for the group by code that no item runs, and a region of the spine that is
 * not divergent can be real control flow around the phases. */
typedef struct ir_group_axes {
    const ir_function *f;
    const ir_axes *of;
    const ir_value *parts_at; /* by region: before this, all items that entered it are active */
    /* By region, and for the top level: it syncs, or it has results or exits that are worth
     * knowing to be the same for all. */
    const bool *spine;
} ir_group_axes;
ir_group_axes ir_analyse_group(const ir_function *f);

/* Whether some of the group's items may be inactive at an instruction. */
bool ir_is_parted(const ir_group_axes *group, ir_value v);

#endif
