/* Orders work by its data: whatever is about to use some bytes first waits for the earlier work
 * that conflicts with it. Queued work does so when it reaches the front of its stream. */
#include "scheduler/stream/stream.h"

#include "scheduler/views.h"
#include "support/clock.h"
#include "support/error.h"

enum {
    LOOK_BACK = 16, /* events, in search of a use that is alike */
    WAIT_BETWEEN_POLLS = 5 * MILLISECOND,
};

atomic_bool streams_unsettled;

void order_publish(void) {
    bool unsettled = streams.pending || !TAILQ_EMPTY(&streams.failures);
    /* Release: pairs with streams_are_settled. */
    atomic_store_explicit(&streams_unsettled, unsettled, memory_order_release);
}

/* The end of a chain that the use can continue, or NULL. */
static use *find_alike(const kernel_stream *stream, const use *wanted) {
    kernel_event *event = TAILQ_LAST(&stream->queue, event_list);
    for (int n = 0; event && n < LOOK_BACK; n++, event = TAILQ_PREV(event, event_list, link))
        for (use *u = event->uses; u < event->uses + event->use_count; u++)
            if (!u->next_alike && u->read == wanted->read && u->written == wanted->written &&
                footprints_equal(&u->bytes, &wanted->bytes))
                return u;
    return NULL;
}

void order_append(kernel_event *event) {
    kernel_stream *stream = event->stream;
    event->ticket = streams.next_ticket++;
    for (use *u = event->uses; u < event->uses + event->use_count; u++) {
        use *alike = find_alike(stream, u);
        if (alike)
            alike->next_alike = u;
        else
            LIST_INSERT_HEAD(&stream->chains, u, link);
    }
    TAILQ_INSERT_TAIL(&stream->queue, event, link);
    streams.pending++;
    order_publish();
}

void order_remove(kernel_event *event) {
    kernel_stream *stream = event->stream;
    for (use *u = event->uses; u < event->uses + event->use_count; u++) {
        if (u->next_alike)
            LIST_INSERT_AFTER(u, u->next_alike, link);
        LIST_REMOVE(u, link);
    }
    TAILQ_REMOVE(&stream->queue, event, link);
    streams.pending--;
}

static bool conflict(const use *a, const use *b) {
    return ((a->written && (b->read || b->written)) || (a->read && b->written)) &&
           footprints_may_meet(&a->bytes, &b->bytes);
}

/* Some pending work below the ticket that conflicts with a use, or NULL. It is the last of its
 * chain, so that the waiter wakes once. Nothing on the enclosing work's own stream is earlier. */
static kernel_event *find_blocker(const use *wanted, int64_t ticket) {
    const kernel_event *enclosing = streams_enclosing();
    for (kernel_stream *s = LIST_FIRST(&streams.active); s; s = LIST_NEXT(s, link)) {
        if (enclosing && s == enclosing->stream)
            continue;
        for (const use *u = LIST_FIRST(&s->chains); u; u = LIST_NEXT(u, link)) {
            if (u->event->ticket >= ticket || !conflict(u, wanted))
                continue;
            while (u->next_alike && u->next_alike->event->ticket < ticket)
                u = u->next_alike;
            return u->event;
        }
    }
    return NULL;
}

/* A call from inside queued work is a part of that work. Any other comes after all so far. */
static int64_t callers_ticket(void) {
    return streams_enclosing() ? streams_enclosing()->ticket : streams.next_ticket;
}

static kernel_status check_not_cancelled(void) {
    const kernel_event *event = streams_enclosing();
    if (!event || !event->cancelled)
        return KERNEL_OK;
    if (event->kind != WORK_LAUNCH)
        return error_set(KERNEL_ERROR_CANCELLED, "a queued %s was cancelled",
                         event->kind == WORK_COPY ? "copy" : "mark");
    const char *name = event->launch.kernel->launch.kernel->name;
    error_set(KERNEL_ERROR_CANCELLED, "kernel '%s' was cancelled", name);
    text_append(error_current()->kernel, sizeof error_current()->kernel, "%s", name);
    return KERNEL_ERROR_CANCELLED;
}

static kernel_status poll_unlocked(vm_launch *launch) {
    streams_unlock();
    kernel_status status = vm_poll(launch) ? KERNEL_OK : vm_explain_stop(launch);
    streams_lock();
    return status;
}

/* `polled` is the synchronous launch that waits, or NULL. */
static kernel_status wait_for(kernel_event *blocker, vm_launch *polled) {
    kernel_status status = KERNEL_OK;
    blocker->references++;
    while (!status &&
           !event_await(blocker, polled ? clock_now() + WAIT_BETWEEN_POLLS : STREAM_NEVER,
                        streams_enclosing())) {
        status = check_not_cancelled();
        if (!status && polled)
            status = poll_unlocked(polled);
    }
    event_drop(blocker);
    return status;
}

static kernel_status admit(const use *wanted, int64_t ticket, vm_launch *polled) {
    for (kernel_event *blocker; (blocker = find_blocker(wanted, ticket));)
        if (wait_for(blocker, polled))
            return error_current()->status;
    const series *failure = wanted->read ? failures_find(&wanted->bytes, ticket) : NULL;
    return failure ? failures_recall(failure) : KERNEL_OK;
}

kernel_status order_admit_enclosing(void) {
    const kernel_event *event = streams_enclosing();
    if (event->series->failed_at != STREAM_NEVER)
        return event->series->error.status;
    kernel_status status = check_not_cancelled();
    if (!status && event->after)
        status = wait_for(event->after, NULL);
    if (!status && event->after && event->after->failed)
        status = failures_recall(event->after->series);
    for (int i = 0; !status && i < event->use_count; i++)
        status = admit(&event->uses[i], event->ticket, NULL);
    return status ? status : check_not_cancelled();
}

kernel_status streams_admit_launch(kernel_instance *kernel) {
    vm_launch *launch = &kernel->launch;
    uint32_t count = launch->items > 0 ? instance_host_parameters(kernel) : 0;
    kernel_status status = KERNEL_OK;
    streams_lock();
    int64_t ticket = callers_ticket();
    for (uint32_t i = 0; !status && i < count; i++) {
        const vm_variable *parameter = &launch->kernel->variables.at[i];
        if (kernel->views[i].rank)
            status = admit(&(use){.bytes = footprint_of(&kernel->views[i]),
                                  .read = parameter->read,
                                  .written = parameter->written},
                           ticket, launch);
    }
    streams_unlock();
    return status;
}

kernel_status streams_admit_copy(const kernel_view *to, const kernel_view *from) {
    use source = {.bytes = footprint_of(from), .read = true};
    use target = {.bytes = footprint_of(to), .written = true};
    streams_lock();
    int64_t ticket = callers_ticket();
    kernel_status status = admit(&source, ticket, NULL);
    if (!status)
        status = admit(&target, ticket, NULL);
    streams_unlock();
    return status;
}

/* Nothing can have been queued on a view that is not well formed. */
bool kernel_view_ready(kernel_view view, bool writing, double seconds) {
    if (streams_are_settled() || view_check(&view))
        return true;
    use wanted = {.bytes = footprint_of(&view), .read = true, .written = writing};
    int64_t deadline = event_deadline(seconds);
    bool ready = true;
    streams_lock();
    int64_t ticket = callers_ticket();
    for (kernel_event *blocker; ready && (blocker = find_blocker(&wanted, ticket));) {
        blocker->references++;
        ready = event_await(blocker, deadline, NULL);
        event_drop(blocker);
    }
    streams_unlock();
    return ready;
}
