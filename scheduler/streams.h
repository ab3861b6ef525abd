/* Makes a synchronous launch or copy wait for the queued work that it shares bytes with.
 *
 * Both calls fail if what is about to be read was left unwritten by a failure that no wait has
 * delivered. From inside queued work they wait only for earlier work, so they cannot deadlock. */
#ifndef SCHEDULER_STREAMS_H
#define SCHEDULER_STREAMS_H

#include "scheduler/instance.h"

/* Whether any work is pending, or any failure undelivered. */
extern atomic_bool streams_unsettled;

kernel_status streams_admit_launch(kernel_instance *kernel);
kernel_status streams_admit_copy(const kernel_view *to, const kernel_view *from);

static inline bool streams_are_settled(void) {
    /* Acquire: a thread that does not wait must still see what finished work wrote. */
    return !atomic_load_explicit(&streams_unsettled, memory_order_acquire);
}

/* The launch has begun, and has its range. It is polled meanwhile, and may be cancelled. */
static inline kernel_status streams_before_launch(kernel_instance *kernel) {
    return streams_are_settled() || kernel->queued ? KERNEL_OK : streams_admit_launch(kernel);
}

/* The views have been checked. */
static inline kernel_status streams_before_copy(const kernel_view *to, const kernel_view *from) {
    return streams_are_settled() ? KERNEL_OK : streams_admit_copy(to, from);
}

#endif
