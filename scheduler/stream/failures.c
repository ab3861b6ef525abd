/* Keeps failures until they are delivered. What a failure affects is settled by tickets, never by
 * timing: it is the work that was queued between the failed work and the delivery. */
#include "scheduler/stream/stream.h"

#include "support/error.h"
#include "support/integer.h"

#include <stdlib.h>

enum { LOOK_BACK = 16 }; /* spoilers, in search of the same bytes */

bool series_join(kernel_event *event) {
    kernel_stream *stream = event->stream;
    if (!stream->series || stream->series->delivered_at != STREAM_NEVER) {
        series *fresh = malloc(sizeof *fresh);
        if (!fresh)
            return false;
        *fresh = (series){.references = 1,
                          .stream = stream,
                          .failed_at = STREAM_NEVER,
                          .delivered_at = STREAM_NEVER};
        TAILQ_INIT(&fresh->spoilers);
        series_release(stream->series);
        stream->series = fresh;
    }
    event->series = stream->series;
    event->series->references++;
    return true;
}

void series_release(series *s) {
    if (s && !--s->references)
        free(s);
}

static bool is_spoiled_already(const series *s, const footprint *bytes) {
    kernel_event *event = TAILQ_LAST(&s->spoilers, event_list);
    for (int n = 0; event && n < LOOK_BACK; n++, event = TAILQ_PREV(event, event_list, link))
        for (const use *u = event->uses; u < event->uses + event->use_count; u++)
            if (u->written && footprints_equal(&u->bytes, bytes))
                return true;
    return false;
}

/* A loop that never waits must not pile up skipped work, so only what spoils more is kept. */
bool failures_record(kernel_event *event, bool must_keep) {
    series *s = event->series;
    event->failed = true;
    if (s->failed_at == STREAM_NEVER) {
        s->failed_at = event->ticket;
        s->error = *error_current();
        s->references++;
        TAILQ_INSERT_TAIL(&streams.failures, s, link);
    }
    bool keep = must_keep;
    for (const use *u = event->uses; !keep && u < event->uses + event->use_count; u++)
        keep = u->written && !is_spoiled_already(s, &u->bytes);
    if (keep)
        TAILQ_INSERT_TAIL(&s->spoilers, event, link);
    return keep;
}

kernel_status failures_recall(const series *s) {
    *error_current() = s->error;
    return s->error.status;
}

kernel_status failures_deliver(series *s) {
    s->delivered_at = least(s->delivered_at, streams.next_ticket);
    return failures_recall(s);
}

kernel_status failures_deliver_all(const kernel_stream *stream, int64_t horizon) {
    const series *first = NULL;
    for (series *s = TAILQ_FIRST(&streams.failures); s; s = TAILQ_NEXT(s, link))
        if (s->stream == stream && s->failed_at < horizon && s->delivered_at == STREAM_NEVER) {
            s->delivered_at = streams.next_ticket;
            first = first ? first : s;
        }
    return first ? failures_recall(first) : KERNEL_OK;
}

static bool spoils(const kernel_event *event, const footprint *bytes) {
    for (const use *u = event->uses; u < event->uses + event->use_count; u++)
        if (u->written && footprints_may_meet(&u->bytes, bytes))
            return true;
    return false;
}

const series *failures_find(const footprint *bytes, int64_t ticket) {
    for (const series *s = TAILQ_FIRST(&streams.failures); s; s = TAILQ_NEXT(s, link)) {
        const kernel_event *event = ticket < s->delivered_at ? TAILQ_FIRST(&s->spoilers) : NULL;
        for (; event && event->ticket < ticket; event = TAILQ_NEXT(event, link))
            if (spoils(event, bytes))
                return s;
    }
    return NULL;
}

static series *find_obsolete(void) {
    series *s = TAILQ_FIRST(&streams.failures);
    if (!s)
        return NULL;
    int64_t oldest = streams.next_ticket;
    for (const kernel_stream *at = LIST_FIRST(&streams.active); at; at = LIST_NEXT(at, link))
        if (!TAILQ_EMPTY(&at->queue))
            oldest = least(oldest, TAILQ_FIRST(&at->queue)->ticket);
    while (s && s->delivered_at > oldest)
        s = TAILQ_NEXT(s, link);
    return s;
}

void failures_unlock_and_sweep(void) {
    event_list unneeded = TAILQ_HEAD_INITIALIZER(unneeded);
    for (series *s; (s = find_obsolete());) {
        TAILQ_REMOVE(&streams.failures, s, link);
        TAILQ_CONCAT(&unneeded, &s->spoilers, link);
        series_release(s);
        order_publish();
    }
    streams_unlock();
    work_drop_all(&unneeded);
}
