/* What a kernel's launches have taken on the pool and on the GPU, by their size, and what the next
 * will. It knows no clock and no device. Threads share one without a lock, since an update that is
 * lost only delays the learning. Times are in nanoseconds. */
#ifndef SCHEDULER_FORECAST_H
#define SCHEDULER_FORECAST_H

#include <stdatomic.h>
#include <stdbool.h>

typedef enum forecast_side { ON_POOL, ON_DEVICE } forecast_side;

/* The lesser of the last two readings, so that a cold or disturbed launch changes nothing. */
typedef struct gauge {
    _Atomic float value, last; /* 0 before the first */
} gauge;

/* For launches with one power of two of items in a pass. */
typedef struct forecast_record {
    gauge pace[2];             /* by side: the time of an item */
    gauge staging;             /* the time that staging took, over the workload's figure for it */
    _Atomic float steady_pace; /* of `side`, when the other's was last brought up to date */
    _Atomic float credit, patience; /* see forecast_choose */
    _Atomic float ban;              /* the pool's time until the device gets another chance */
    atomic_uchar side, streak;      /* of the latest launches */
    atomic_uchar trials;            /* launches that `side` is still owed */
    atomic_uchar winner, reign;     /* of the latest forecasts, wherever the launches went */
    atomic_uchar failures;
    atomic_bool is_cold[2]; /* by side: it has been timed once, and not been tried since */
} forecast_record;

enum { FORECAST_SIZES = 63 };

/* Zeroed, it knows nothing. */
typedef struct forecast {
    forecast_record records[FORECAST_SIZES];
} forecast;

typedef struct workload {
    double items, passes; /* the items are those of one pass; both are at least 1 */
    /* What is known of the device before it has run this kernel: */
    double latency, staging; /* of a launch, and of its borrowed arrays */
    double speedup;          /* a hopeful guess at the pool's pace over its own */
    double round_trip;       /* of the arrays that would have to move */
} workload;

/* The time on the pool, from the nearest size that has been timed; 0 if none has. */
double forecast_pool(const forecast *f, const workload *w);

/* Whether that is this size's own. */
bool forecast_knows_pool(const forecast *f, const workload *w);

/* The time on the device, for work that would take `pool` on the pool. */
double forecast_device(const forecast *f, const workload *w, double pool);

typedef struct verdict {
    forecast_side side;
    bool trial; /* it is thought to be the slower, and is to be timed again */
} verdict;

/* The side for a launch, given its time on each. */
verdict forecast_choose(forecast *f, const workload *w, double pool, double device);

void forecast_note_pool(forecast *f, const workload *w, double time);
void forecast_note_device(forecast *f, const workload *w, double run, double staging);

/* The device failed after that long. It is banned for a while, which each failure lengthens. */
void forecast_note_failure(forecast *f, const workload *w, double time);
bool forecast_bans_device(const forecast *f, const workload *w);

#endif
