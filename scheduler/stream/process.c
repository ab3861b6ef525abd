/* The state that streams share, and what fork and exit do to it. */
#include "scheduler/stream/stream.h"

#include "fallback/compiler.h"
#include "scheduler/device.h"
#include "support/clock.h"
#include "support/error.h"
#include "support/thread.h"

#include <stdlib.h>
#include <unistd.h>

/* Seconds that exit waits for cancelled work to stop. A build on a device cannot be cut short, and
 * code of the host's may be blocked on something that the exiting thread will never do. */
enum { PATIENCE = 30, PATIENCE_WITH_HOST = 1 };

stream_state streams = {.lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP,
                        .changed = PTHREAD_COND_INITIALIZER,
                        .failures = TAILQ_HEAD_INITIALIZER(streams.failures)};

/* Nothing is released here, since the locks of other modules may not be usable yet. New work begins
 * a new series, and so runs whether or not the failure has been delivered. */
static void fail_in_child(kernel_stream *stream) {
    for (kernel_event *event; (event = TAILQ_FIRST(&stream->queue));) {
        event->ran = false;
        event->end_time = clock_now();
        queue_finish(event, KERNEL_ERROR_CANCELLED, true);
        series_release(stream->series);
        stream->series = NULL;
    }
    stream->woken = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    stream->has_thread = false;
    LIST_REMOVE(stream, link);
    queue_free_if_unused(stream);
}

static void start_afresh(void) {
    kernel_error before = *error_current();
    streams.changed = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    pool_patron = NULL;
    while (!LIST_EMPTY(&streams.active)) {
        error_set(KERNEL_ERROR_CANCELLED, "this work was pending at a fork, and runs only in the "
                                          "parent; wait for streams before forking");
        fail_in_child(LIST_FIRST(&streams.active));
    }
    *error_current() = before;
    streams_unlock();
}

static bool may_be_in_host_code(const kernel_event *event) {
    const vm_launch *launch = event->kind == WORK_LAUNCH ? &event->launch.kernel->launch : NULL;
    return launch && (event->polling || launch->kernel->features & (VM_USES_HOST | VM_USES_PRINT));
}

/* Work that is at the front of a stream, with a ticket above `passed`: the earliest, or NULL. */
static kernel_event *next_running(int64_t passed) {
    kernel_event *next = NULL;
    for (kernel_stream *s = LIST_FIRST(&streams.active); s; s = LIST_NEXT(s, link)) {
        kernel_event *first = TAILQ_FIRST(&s->queue);
        if (first && first != streams_enclosing() && first->ticket > passed &&
            (!next || first->ticket < next->ticket))
            next = first;
    }
    return next;
}

/* Work must not run on while the destructors of LLVM, of a driver and of its own arrays do. */
static void stop_for_exit(void) {
    streams_lock();
    bool first_time = !streams.exiting;
    streams.exiting = true;
    for (kernel_stream *s = LIST_FIRST(&streams.active); s; s = LIST_NEXT(s, link))
        for (kernel_event *event = TAILQ_FIRST(&s->queue); event; event = TAILQ_NEXT(event, link))
            event_cancel(event);
    int64_t start = clock_now(), passed = -1;
    for (kernel_event *event; first_time && (event = next_running(passed));) {
        passed = event->ticket;
        event->references++;
        if (!event_await(event, start + (int64_t)PATIENCE_WITH_HOST * SECOND, NULL) &&
            !may_be_in_host_code(event))
            event_await(event, start + (int64_t)PATIENCE * SECOND, NULL);
        event_drop(event);
    }
    streams_unlock();
}

/* The main thread's thread-local destructors run on exit() alone, and before any static one. */
static void stop_if_main_thread(void *unused) {
    (void)unused;
    if (gettid() == getpid())
        stop_for_exit();
}

void process_guard_thread(void) {
    static _Thread_local bool guarded;
    compiler_guard_thread();
    device_guard_thread();
    if (!guarded)
        guarded = thread_atexit(stop_if_main_thread, NULL, &streams) == 0;
}

__attribute__((constructor)) static void watch_for_fork_and_exit(void) {
    pthread_atfork(streams_lock, streams_unlock, start_afresh);
    process_guard_thread();
    atexit(stop_for_exit);
}
