/* Waiting for events, and asking about them. */
#include "scheduler/stream/stream.h"

#include "support/clock.h"
#include "support/error.h"
#include "support/integer.h"
#include "support/thread.h"

#include <math.h>

enum { SPIN_TIME = 50 * MICROSECOND };

int64_t event_deadline(double seconds) {
    if (seconds >= 1e9)
        return STREAM_NEVER;
    return seconds > 0 ? clock_now() + (int64_t)(seconds * SECOND) : 0;
}

void event_spin(const atomic_bool *flag, int64_t deadline) {
    streams_unlock();
    /* With one processor, the thread that would set the flag cannot run meanwhile. */
    deadline = pool_size() > 1 ? least(deadline, clock_now() + SPIN_TIME) : 0;
    /* Relaxed: the peek is a hint, and the lock does the ordering. */
    while (!atomic_load_explicit(flag, memory_order_relaxed) && thread_keep_spinning(deadline))
        continue;
    streams_lock();
}

bool event_await(kernel_event *event, int64_t deadline, const kernel_event *waiter) {
    if (!event->done)
        event_spin(&event->done, deadline);
    while (!event->done && !(waiter && waiter->cancelled) && clock_now() < deadline) {
        event->watched = true;
        thread_sleep(&streams.changed, &streams.lock, deadline);
    }
    return event->done;
}

void event_drop(kernel_event *event) {
    streams_unlock();
    kernel_event_free(event);
    streams_lock();
}

static bool may_wait_for_caller(const kernel_event *event) {
    const kernel_event *enclosing = streams_enclosing();
    return enclosing && !event->done && event->ticket >= enclosing->ticket;
}

kernel_status event_join(kernel_event *event) {
    if (may_wait_for_caller(event))
        return error_set(KERNEL_ERROR_DEADLOCK,
                         "a host function or callback of queued work can wait only for work that "
                         "was queued before its own");
    event_await(event, STREAM_NEVER, NULL);
    return KERNEL_OK;
}

kernel_status kernel_event_wait(kernel_event *event) {
    if (!event)
        return error_set(KERNEL_ERROR_ARGUMENT, "the event is NULL");
    streams_lock();
    kernel_status status = event_join(event);
    if (!status && event->failed)
        status = failures_deliver(event->series);
    failures_unlock_and_sweep();
    return status;
}

bool kernel_event_done(kernel_event *event, double seconds) {
    if (!event || event->done)
        return event != NULL;
    int64_t deadline = event_deadline(seconds);
    if (!deadline || (deadline == STREAM_NEVER && may_wait_for_caller(event)))
        return false;
    streams_lock();
    bool done = event_await(event, deadline, NULL);
    streams_unlock();
    return done;
}

const kernel_error *kernel_event_error(kernel_event *event, bool *own) {
    bool failed = event && event->done && event->failed;
    if (own)
        *own = failed && !event->skipped && event->series->failed_at == event->ticket;
    return failed ? &event->series->error : NULL;
}

double kernel_event_progress(kernel_event *event) {
    if (event && event->done && !event->failed)
        return 1;
    if (!event || event->kind != WORK_LAUNCH || event->launch.items == 0)
        return 0;
    return fmin((double)event->launch.kernel->launch.done / event->launch.items, 1);
}

void event_cancel(kernel_event *event) {
    event->cancelled = true;
    if (event->kind == WORK_LAUNCH)
        kernel_cancel(event->launch.kernel);
    pthread_cond_broadcast(&streams.changed);
}

void kernel_event_cancel(kernel_event *event) {
    streams_lock();
    if (event && !event->done)
        event_cancel(event);
    streams_unlock();
}

const kernel_report *kernel_event_report(kernel_event *event) {
    bool launched = event && event->done && event->ran && event->kind == WORK_LAUNCH;
    return kernel_get_report(launched ? event->launch.kernel : NULL);
}

double kernel_event_elapsed(kernel_event *first, kernel_event *second) {
    if (!first || !second || !first->done || !second->done)
        return NAN;
    return (double)(second->end_time - first->end_time) / SECOND;
}
