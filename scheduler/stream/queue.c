/* A stream is a queue, and a thread that runs it through the synchronous calls. The thread starts
 * on first need, spins briefly between pieces of work, then sleeps, and ends if none comes. */
#include "scheduler/stream/stream.h"

#include "fallback/processors.h"
#include "support/clock.h"
#include "support/error.h"
#include "support/thread.h"

#include <stdlib.h>

enum { IDLE_TIME = 500 * MILLISECOND };

kernel_stream *kernel_stream_create(void) {
    kernel_stream *stream = malloc(sizeof *stream);
    if (!stream) {
        error_out_of_memory();
        return NULL;
    }
    *stream = (kernel_stream){.woken = PTHREAD_COND_INITIALIZER};
    TAILQ_INIT(&stream->queue);
    TAILQ_INIT(&stream->retired);
    return stream;
}

/* No wait can come now, so its failures must not go on stopping other work. */
void queue_free_if_unused(kernel_stream *stream) {
    if (!stream->freed || stream->has_thread)
        return;
    failures_deliver_all(stream, STREAM_NEVER);
    series_release(stream->series);
    pthread_cond_destroy(&stream->woken);
    free(stream);
}

bool queue_finish(kernel_event *event, kernel_status status, bool must_keep) {
    order_remove(event);
    bool kept = status && failures_record(event, must_keep);
    /* Release: a thread that finds it done without the lock reads the outcome, and the arrays. */
    atomic_store_explicit(&event->done, true, memory_order_release);
    order_publish();
    if (event->watched)
        pthread_cond_broadcast(&streams.changed);
    return kept;
}

/* It is called with the lock, and returns without. False if a host function forked and this is the
 * child, where the thread no longer belongs to the stream. */
static bool run_first(kernel_stream *stream) {
    kernel_event *event = pool_patron = TAILQ_FIRST(&stream->queue);
    kernel_status status = order_admit_enclosing();
    streams_unlock();
    bool admitted = !status;
    if (admitted)
        status = work_run(event);
    if (!pool_patron)
        return false;
    pool_patron = NULL;
    if (admitted && status)
        log_line("queued work failed: %s", error_current()->message);
    event->ran = admitted;
    event->skipped = !admitted && !(event->cancelled && status == KERNEL_ERROR_CANCELLED);
    event->end_time = clock_now();
    work_let_go(event, status != KERNEL_OK);

    streams_lock();
    bool kept = queue_finish(event, status, false);
    if (!status)
        TAILQ_INSERT_TAIL(&stream->retired, event, link);
    failures_unlock_and_sweep();
    if (status && !kept) {
        work_let_go(event, false);
        kernel_event_free(event);
    }
    return true;
}

/* It leaves the lock meanwhile. */
static void drop_retired(kernel_stream *stream) {
    if (!TAILQ_EMPTY(&stream->retired)) {
        event_list retired = TAILQ_HEAD_INITIALIZER(retired);
        TAILQ_CONCAT(&retired, &stream->retired, link);
        streams_unlock();
        work_drop_all(&retired);
        streams_lock();
    }
}

/* False if none came, and then nothing is left retired. */
static bool await_work(kernel_stream *stream) {
    if (!TAILQ_EMPTY(&stream->queue))
        return true;
    stream->called = stream->freed;
    event_spin(&stream->called, STREAM_NEVER);
    if (TAILQ_EMPTY(&stream->queue))
        drop_retired(stream);
    int64_t deadline = clock_now() + IDLE_TIME;
    while (!stream->called && thread_sleep(&stream->woken, &streams.lock, deadline))
        continue;
    return !TAILQ_EMPTY(&stream->queue);
}

static void *serve(void *context) {
    kernel_stream *stream = context;
    processors_unpin();
    for (streams_lock(); await_work(stream); streams_lock())
        if (!run_first(stream))
            return NULL;
    stream->has_thread = false;
    LIST_REMOVE(stream, link);
    queue_free_if_unused(stream);
    failures_unlock_and_sweep();
    return NULL;
}

static void call_thread(kernel_stream *stream) {
    if (stream->called)
        return;
    /* Relaxed: the thread takes the lock before it acts on this. */
    atomic_store_explicit(&stream->called, true, memory_order_relaxed);
    pthread_cond_signal(&stream->woken);
}

static kernel_status need_thread(kernel_stream *stream) {
    if (streams.exiting)
        return error_set(KERNEL_ERROR_CANCELLED, "the process is exiting");
    if (stream->has_thread)
        return KERNEL_OK;
    if (!thread_start("kernelcast-work", serve, stream))
        return error_set(KERNEL_ERROR_MEMORY,
                         "the stream's thread could not start, for lack of memory or because the "
                         "process is at its limit of threads");
    stream->has_thread = true;
    LIST_INSERT_HEAD(&streams.active, stream, link);
    return KERNEL_OK;
}

/* Gives the event back, or frees it and gives NULL. */
static kernel_event *enqueue(kernel_stream *stream, kernel_event *event) {
    if (!stream)
        error_set(KERNEL_ERROR_ARGUMENT, "the stream is NULL");
    if (!stream || !event) {
        kernel_event_free(event);
        return NULL;
    }
    event->stream = stream;
    process_guard_thread();
    streams_lock();
    kernel_status status = need_thread(stream);
    if (!status && !series_join(event))
        status = error_out_of_memory();
    if (!status) {
        atomic_init(&event->references, 2); /* the caller's and the queue's */
        order_append(event);
        call_thread(stream);
    }
    kernel_event *unneeded = status ? event : TAILQ_FIRST(&stream->retired);
    if (!status && unneeded)
        TAILQ_REMOVE(&stream->retired, unneeded, link);
    streams_unlock();
    kernel_event_free(unneeded);
    return status ? NULL : event;
}

kernel_event *kernel_stream_execute(kernel_stream *stream, kernel_instance *kernel,
                                    kernel_range range, int64_t passes) {
    return enqueue(stream, work_new_launch(kernel, range, passes));
}

kernel_event *kernel_stream_copy(kernel_stream *stream, kernel_view to, kernel_view from) {
    return enqueue(stream, work_new_copy(&to, &from));
}

kernel_event *kernel_stream_mark(kernel_stream *stream, kernel_event *after) {
    return enqueue(stream, work_new_mark(after));
}

kernel_status kernel_stream_wait(kernel_stream *stream) {
    if (!stream)
        return error_set(KERNEL_ERROR_ARGUMENT, "the stream is NULL");
    kernel_status status = KERNEL_OK;
    streams_lock();
    int64_t horizon = streams.next_ticket;
    kernel_event *last = TAILQ_LAST(&stream->queue, event_list);
    if (last) {
        last->references++;
        status = event_join(last);
    }
    drop_retired(stream);
    if (!status)
        status = failures_deliver_all(stream, horizon);
    failures_unlock_and_sweep();
    kernel_event_free(last);
    return status;
}

kernel_status kernel_stream_free(kernel_stream *stream) {
    if (!stream)
        return KERNEL_OK;
    kernel_status status = kernel_stream_wait(stream);
    streams_lock();
    stream->freed = true;
    call_thread(stream);
    queue_free_if_unused(stream);
    failures_unlock_and_sweep();
    return status;
}
