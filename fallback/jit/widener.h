/* What the parts of the widening pass share.
 *
 * Each value is computed only along the axes that it varies on. Code runs only while at least one
 * item of the batch is active, so a value that is still is always meaningful; inactive lanes and
 * parts hold anything, and must neither trap nor touch memory that they may not. */
#ifndef FALLBACK_JIT_WIDENER_H
#define FALLBACK_JIT_WIDENER_H

#include "fallback/jit/hope.h"
#include "fallback/jit/records.h"
#include "fallback/jit/widen.h"
#include "fallback/jit/windows.h"
#include "translator/axes.h"
#include "translator/intervals.h"
#include "translator/passes.h"
#include "vm/wait.h"

enum { WIDEN_FUEL = 1 << 20 /* instructions between polls */ };

/* A value for every part of the batch. Parts that differ only along other axes than `axes` are one
 * value. They may be vectors only if `axes` has the lane axis. */
typedef struct wide {
    unsigned axes;
    ir_value part[JIT_MAX_PARTS];
} wide;

typedef struct widened {
    /* For a value that is linear, or mostly so, along the lane axis: the first item of each row. */
    wide value;
    ir_value holds;  /* whether it is linear over this batch */
    ir_value inside; /* if so, whether its checks pass even in the lanes that are not active */
    wide variables;  /* for an argument or result: what is passed to it */
    struct wide_region *region;
} widened;

typedef struct widener {
    const ir_function *from;
    ir_function *to;
    jit_schedule schedule;
    int parts, along;         /* the second is the lane axis */
    unsigned axes, lane_axis; /* as sets; the first has all that a batch is longer than 1 along */
    const ir_axes *of;        /* along `axes` */
    const ir_axes *analyses[2][IR_ALL_AXES + 1]; /* by `hopeful` and by set, once made */
    widened *map;                                /* by old value */
    wide ids[IR_AXES];                           /* of each row's first item */
    wide mask;                                   /* the active items */
    const ir_interval *intervals;
    const jit_record *const *records;
    const jit_window *windows; /* NULL unless it is hopeful code for a run */
    jit_hope hope;
    bool hopeful;
    bool streams;     /* whether whole vectors may pass the caches by */
    ir_value retreat; /* in a phase, the block that giving up leaves; elsewhere it ends the run */
    ir_value fuel;    /* a variable that loops count down, between polls */
} widener;

/* The part whose value stands for this one, in something that varies along `axes`. */
int widen_owner(const widener *w, int part, unsigned axes);

/* The part's position along an axis, in copies. */
int widen_position(const widener *w, int part, int axis);

/* Visits each part that has a value of its own; widen_share then gives the rest theirs. */
#define EACH_PART(p, w, axes)                 \
    for (int(p) = 0; (p) < (w)->parts; (p)++) \
        if (widen_owner(w, p, axes) == (p))
wide widen_share(const widener *w, wide value);

static inline unsigned widen_lanes(const widener *w, unsigned axes) {
    return axes & w->lane_axis ? w->schedule.lanes : 1;
}

wide widen_uniform(ir_value value);
wide widen_apply(widener *w, kernel_op op, kernel_type to, const wide *operands);
wide widen_logic(widener *w, kernel_op op, wide a, wide b);
wide widen_not(widener *w, wide a);

/* A variable for each part, zero at first. */
wide widen_declare(widener *w, kernel_type element, unsigned axes);
wide widen_read(widener *w, wide variables);
void widen_write(widener *w, wide variables, wide value);

/* Whether any, or all, of a mask's items along the other axes are set. */
wide widen_any(widener *w, wide mask, unsigned kept_axes);
ir_value widen_all(widener *w, wide mask);

void widen_instruction(widener *w, ir_value v);

/* ---- linear.c ---- */

static inline ir_motion widen_motion(const widener *w, ir_value v) {
    return w->of[v].along[w->along];
}

static inline bool widen_is_linear(const widener *w, ir_value v) {
    return widen_motion(w, v).gait == IR_LINEAR || widen_motion(w, v).gait == IR_MOSTLY_LINEAR;
}

/* A linear value in the first lane of a part, given its row's first. */
ir_value widen_first_lane(widener *w, ir_value first, int64_t stride, int part);

/* The first `count` items along the lane axis, of which a batch has at least as many. */
wide widen_first_items(widener *w, wide count);

/* An old value in every lane. A linear one is only made into vectors here, where they are needed.
 */
wide widen_value(widener *w, ir_value v);

/* Computes a linear value's first items, and its two tests. */
void widen_linear(widener *w, ir_value v);

/* ---- checks.c ---- */

/* Whether to take for granted that a run is linear and inside. Along a loop that would fail in
 * every batch if it failed in any trip, as it does past the end. */
bool widen_is_hopeful(const widener *w, ir_value v);

/* Which items must do something that varies along `axes`. At least one is always active. */
wide widen_mask_along(widener *w, unsigned axes);

/* Gives the batch up unless the condition holds. The value's users stay below that test. */
wide widen_guard(widener *w, ir_value condition, wide value);

/* The ids of a part's item in that lane. */
void widen_locate_item(widener *w, int part, ir_value lane, ir_value *ids);

/* The condition of an IF or a BREAK_IF, which is still if it was agreed. */
wide widen_condition(widener *w, ir_value v);

void widen_check(widener *w, ir_value v);
void widen_assumption(widener *w, ir_value v);
void widen_proof(widener *w, ir_value v);

/* ---- memory.c ---- */

/* An access's array operand, which is a constant, and its offsets. If the array is chosen at run
 * time the constant is 0, and the offsets become addresses. */
ir_value widen_array(widener *w, ir_value v);
wide widen_locate(widener *w, ir_value v, wide offset);

bool widen_may_stream(const widener *w);
wide widen_gather(widener *w, ir_value v);
void widen_load(widener *w, ir_value v);
void widen_store(widener *w, ir_value v);

/* ---- picks.c ---- */

/* A load that is not in runs, picked from whole vectors if it can be. */
wide widen_irregular_load(widener *w, ir_value v);

/* ---- atomics.c ---- */

void widen_atomic(widener *w, ir_value v);
void widen_wait(widener *w, ir_value v);
void widen_sleep(widener *w, ir_value v);

/* ---- control.c ---- */

/* Any instruction of the classes STRUCTURE and JUMP. */
void widen_control(widener *w, ir_value v);

#endif
