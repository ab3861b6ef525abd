/* What the parts of streams share. An event is a piece of work, and its ticket is its place among
 * all the work ever queued. Work waits only for lower tickets, so waits form no cycle.
 *
 * One lock guards every list here. It is never held while work runs, or while anything is released
 * that could call a driver. */
#ifndef SCHEDULER_STREAM_STREAM_H
#define SCHEDULER_STREAM_STREAM_H

#include "kernelcast_stream.h"

#include "fallback/pool.h"
#include "scheduler/blocks.h"
#include "scheduler/footprint.h"
#include "scheduler/streams.h"

#include <sys/queue.h>

#define STREAM_NEVER INT64_MAX /* as a ticket or a deadline */

/* The bytes of one view, and what some work does with them. A stream's pending uses that are alike
 * form a chain, so that a long loop over a few arrays is as quick to search as one trip of it. */
typedef struct use {
    footprint bytes;
    bool read, written;
    block *block; /* keeps an array alive; NULL for borrowed memory */
    kernel_event *event;
    struct use *next_alike;
    LIST_ENTRY(use) link; /* among the stream's chains, while it is the first of its own */
} use;

typedef TAILQ_HEAD(event_list, kernel_event) event_list;

/* A stream's work from one delivered failure to the next. Once any of it fails, the rest does. */
typedef struct series {
    atomic_int references;
    const kernel_stream *stream;
    int64_t failed_at;    /* the ticket of the work that failed, or STREAM_NEVER */
    int64_t delivered_at; /* the first ticket after the failure's delivery, or STREAM_NEVER */
    kernel_error error;
    event_list spoilers; /* its failed work, kept for the bytes that it was to write */
    TAILQ_ENTRY(series) link;
} series;

typedef enum work_kind { WORK_MARK, WORK_LAUNCH, WORK_COPY } work_kind;

typedef struct queued_launch {
    kernel_instance *kernel; /* a clone, which lasts as long as the event */
    kernel_range range;
    int64_t passes;
    double items;
    kernel_poll_callback poll; /* the host's */
    void *poll_user;
} queued_launch;

typedef struct queued_copy {
    kernel_view to, from;
} queued_copy;

struct kernel_event {
    atomic_int references;
    atomic_bool cancelled;
    atomic_bool polling; /* it is inside the host's poll callback */
    atomic_bool done;    /* once set, the two lines below are final */
    bool failed, ran, skipped;
    int64_t end_time;

    bool watched; /* a thread may be asleep until it is done */
    int64_t ticket;
    kernel_stream *stream; /* until it is done */
    series *series;
    TAILQ_ENTRY(kernel_event) link; /* queued, and then perhaps retired or a spoiler */

    work_kind kind;
    kernel_event *after; /* for a mark */
    union {
        queued_launch launch;
        queued_copy copy;
    };
    int use_count;
    use uses[];
};

struct kernel_stream {
    event_list queue; /* the first is running, or about to */
    /* Work that has succeeded. Threads that queue or wait drop it, and the stream's own only when
     * idle, since two threads in one arena of malloc keep putting each other to sleep. */
    event_list retired;
    LIST_HEAD(, use) chains;
    series *series;
    atomic_bool called; /* its thread has something to do; a hint for spinning */
    pthread_cond_t woken;
    bool has_thread, freed;
    LIST_ENTRY(kernel_stream) link; /* while it has a thread */
};

typedef struct stream_state {
    pthread_mutex_t lock;
    pthread_cond_t changed; /* watched work is done, or some work was cancelled */
    int64_t next_ticket, pending;
    LIST_HEAD(, kernel_stream) active;
    TAILQ_HEAD(, series) failures; /* undelivered, or still able to affect pending work */
    bool exiting;
} stream_state;

extern stream_state streams;

static inline void streams_lock(void) {
    pthread_mutex_lock(&streams.lock);
}

static inline void streams_unlock(void) {
    pthread_mutex_unlock(&streams.lock);
}

/* The queued work that this thread is running a part of, or NULL. */
static inline kernel_event *streams_enclosing(void) {
    return pool_patron;
}

/* ---- work.c: without the lock ---- */

/* Each gives an event with one reference, or NULL. */
kernel_event *work_new_launch(kernel_instance *kernel, kernel_range range, int64_t passes);
kernel_event *work_new_copy(const kernel_view *to, const kernel_view *from);
kernel_event *work_new_mark(kernel_event *after);

kernel_status work_run(kernel_event *event);

/* Drops a reference to each, after letting go of all that it keeps. */
void work_drop_all(event_list *events);

/* Releases the arrays and the other event that the work needed. Failed work keeps the arrays that
 * it was to write, so that no new array is taken for one of them. */
void work_let_go(kernel_event *event, bool keep_written);

/* ---- process.c: without the lock ---- */

/* Makes exit() on the calling thread wait for a compile, and on the main one stop all work, before
 * any static destructor runs. */
void process_guard_thread(void);

/* ---- event.c: with the lock, which these leave while they wait ---- */

/* The time that far ahead, by clock_now. */
int64_t event_deadline(double seconds);

/* Spins for a moment, until the flag is set or the deadline passes. */
void event_spin(const atomic_bool *flag, int64_t deadline);

/* Whether the event is done by the deadline. It gives up if `waiter` is cancelled; that may be
 * NULL. The caller has a reference. */
bool event_await(kernel_event *event, int64_t deadline, const kernel_event *waiter);

/* Waits for as long as it takes, and fails only if that could be for ever. */
kernel_status event_join(kernel_event *event);

/* Drops a reference that was taken for a wait. */
void event_drop(kernel_event *event);

void event_cancel(kernel_event *event);

/* ---- order.c: with the lock ---- */

/* Adds work at the end of its stream, and takes it from the front. */
void order_append(kernel_event *event);
void order_remove(kernel_event *event);

/* Waits for the earlier work that the enclosing work depends on, and fails if it may not run. */
kernel_status order_admit_enclosing(void);

/* Brings streams_unsettled up to date. */
void order_publish(void);

/* ---- queue.c: with the lock ---- */

/* Ends the first work of a stream. On failure the last error says why. True if the queue's
 * reference has passed to the series, as in failures_record. */
bool queue_finish(kernel_event *event, kernel_status status, bool must_keep);

/* Frees a stream that has neither an owner nor a thread. */
void queue_free_if_unused(kernel_stream *stream);

/* ---- failures.c: with the lock ---- */

/* Adds work to its stream's series, which it may begin. False if memory runs out. */
bool series_join(kernel_event *event);
void series_release(series *s);

/* Fails work that has left its queue, with the last error unless its series has one already. True
 * if the series has taken over the queue's reference, which it does at least if `must_keep`. */
bool failures_record(kernel_event *event, bool must_keep);

/* Each sets the last error, and gives its status. */
kernel_status failures_recall(const series *s);
kernel_status failures_deliver(series *s);

/* Delivers a stream's failures below a ticket, and gives the first. */
kernel_status failures_deliver_all(const kernel_stream *stream, int64_t horizon);

/* The failure, if any, that left some of these bytes unwritten for work with that ticket. */
const series *failures_find(const footprint *bytes, int64_t ticket);

/* Leaves the lock, and frees the failures that no longer matter. */
void failures_unlock_and_sweep(void);

#endif
