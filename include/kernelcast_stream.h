/* Launches and copies that return at once.
 *
 * A stream runs its work in order, beside the host and other streams. Work that shares bytes with
 * earlier work, where either writes them, also waits for that, whichever streams they are on; and
 * so do kernel_execute and kernel_copy. Borrowed memory must stay valid, and the host must leave it
 * alone, until its work is done.
 *
 * When work fails, the stream skips all that is queued on it before a wait delivers that failure.
 * Until then, whatever would read what that work was to write fails with the same error.
 *
 * Threads may share streams and events. exit() cancels pending work, and in a child of fork it has
 * failed. From a host function or callback of queued work, a wait for work that is no earlier fails
 * with KERNEL_ERROR_DEADLOCK. */
#ifndef KERNELCAST_STREAM_H
#define KERNELCAST_STREAM_H

#include "kernelcast.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct kernel_stream kernel_stream;
typedef struct kernel_event kernel_event;

KERNEL_API kernel_stream *kernel_stream_create(void);

/* Calls kernel_stream_wait first, and gives its status. Its events outlive it. NULL is allowed. */
KERNEL_API kernel_status kernel_stream_free(kernel_stream *stream);

/* Each queues work, and gives its event for kernel_event_free. NULL means that nothing was queued:
 * wrong arguments are refused here. A launch takes the kernel's bindings and settings as they are
 * now, so the kernel may be bound again or freed at once. Its poll and print callbacks, and its
 * host functions, are called from other threads, so KERNEL_CALLING_THREAD is refused. */
KERNEL_API kernel_event *kernel_stream_execute(kernel_stream *stream, kernel_instance *kernel,
                                               kernel_range range, int64_t passes);
KERNEL_API kernel_event *kernel_stream_copy(kernel_stream *stream, kernel_view to,
                                            kernel_view from);

/* Work that does nothing, once `after` is done; NULL waits for no more than the stream's order. It
 * fails if `after` does. */
KERNEL_API kernel_event *kernel_stream_mark(kernel_stream *stream, kernel_event *after);

/* Waits for all that is queued so far, and delivers the first failure that no wait has yet. */
KERNEL_API kernel_status kernel_stream_wait(kernel_stream *stream);

/* Waits for the event, and delivers its work's failure, or the one that it was skipped for. */
KERNEL_API kernel_status kernel_event_wait(kernel_event *event);

/* Whether the event is done, after waiting up to `seconds` for that. It delivers nothing. */
KERNEL_API bool kernel_event_done(kernel_event *event, double seconds);

/* What kernel_event_wait would deliver, if the event is done and has failed; otherwise NULL. It
 * delivers nothing. `own`, which may be NULL, is false if the work was skipped for another's. */
KERNEL_API const kernel_error *kernel_event_error(kernel_event *event, bool *own);

/* Whether the queued work that writes a view's bytes is done, and if `writing` also the work that
 * reads them, after waiting up to `seconds` for that. It delivers nothing. */
KERNEL_API bool kernel_view_ready(kernel_view view, bool writing, double seconds);

/* The fraction of the work that is done, from 0 to 1. */
KERNEL_API double kernel_event_progress(kernel_event *event);

/* Stops the work, or keeps it from starting. It then fails with KERNEL_ERROR_CANCELLED. */
KERNEL_API void kernel_event_cancel(kernel_event *event);

/* These two are for events that are done; otherwise they give an empty report and NaN. The time is
 * in seconds, from the end of one's work to the end of the other's. */
KERNEL_API const kernel_report *kernel_event_report(kernel_event *event);
KERNEL_API double kernel_event_elapsed(kernel_event *first, kernel_event *second);

/* The work goes on. NULL is allowed. */
KERNEL_API void kernel_event_free(kernel_event *event);

#ifdef __cplusplus
}
#endif

#endif
