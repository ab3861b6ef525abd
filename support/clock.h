/* Monotonic time. */
#ifndef SUPPORT_CLOCK_H
#define SUPPORT_CLOCK_H

#include <stdint.h>
#include <time.h>

enum { MICROSECOND = 1000, MILLISECOND = 1000 * MICROSECOND, SECOND = 1000 * MILLISECOND };

static inline int64_t clock_read(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (int64_t)now.tv_sec * SECOND + now.tv_nsec;
}

/* Nanoseconds from an arbitrary start. */
static inline int64_t clock_now(void) {
    return clock_read(CLOCK_MONOTONIC);
}

static inline double clock_seconds_since(int64_t start) {
    return (double)(clock_now() - start) / SECOND;
}

#endif
