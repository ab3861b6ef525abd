/* The three kinds of work: what each keeps from the moment that it is queued, and how it runs. */
#include "scheduler/stream/stream.h"

#include "kernelcast_array.h"
#include "scheduler/copy.h"
#include "scheduler/range.h"
#include "support/error.h"

#include <stdlib.h>

static kernel_event *new_event(work_kind kind, size_t most_uses) {
    kernel_event *event = malloc(sizeof *event + most_uses * sizeof(use));
    if (event)
        *event = (kernel_event){.references = 1, .kind = kind};
    else
        error_out_of_memory();
    return event;
}

static void add_use(kernel_event *event, const kernel_view *view, bool read, bool written) {
    event->uses[event->use_count++] = (use){.bytes = footprint_of(view),
                                            .read = read,
                                            .written = written,
                                            .block = block_retain_at(view->data),
                                            .event = event};
}

/* A cancel that comes just as the launch begins is wiped out by it, and so is repeated here. */
static bool poll_launch(void *user, double done) {
    kernel_event *event = user;
    event->polling = true;
    bool go_on = !event->cancelled &&
                 (!event->launch.poll || event->launch.poll(event->launch.poll_user, done));
    event->polling = false;
    return go_on;
}

static kernel_status check_launch(kernel_instance *kernel, const kernel_range *range,
                                  int64_t passes) {
    if (instance_check_idle(kernel) || instance_check_complete(kernel) ||
        range_apply(range, passes, &kernel->launch) ||
        (!kernel->order.count && unit_parse_order(NULL, &kernel->order)))
        return KERNEL_ERROR_ARGUMENT;
    if (kernel->pinned)
        return error_set(KERNEL_ERROR_ARGUMENT,
                         "kernel '%s' has a host function that is pinned to the calling thread, so "
                         "it cannot be queued on a stream; launch it directly",
                         kernel->launch.kernel->name);
    return KERNEL_OK;
}

kernel_event *work_new_launch(kernel_instance *kernel, kernel_range range, int64_t passes) {
    kernel_instance *clone = check_launch(kernel, &range, passes) ? NULL : instance_clone(kernel);
    uint32_t count = clone ? instance_host_parameters(clone) : 0;
    kernel_event *event = clone ? new_event(WORK_LAUNCH, count) : NULL;
    if (!event) {
        kernel_free(clone);
        return NULL;
    }
    vm_launch *launch = &clone->launch;
    event->launch =
        (queued_launch){clone, range, passes, launch->items, launch->poll, launch->poll_user};
    clone->queued = true;
    launch->poll = poll_launch;
    launch->poll_user = event;
    atomic_init(&launch->done, 0);
    for (uint32_t i = 0; i < count; i++) {
        const vm_variable *parameter = &launch->kernel->variables.at[i];
        if (clone->views[i].rank)
            add_use(event, &clone->views[i], parameter->read, parameter->written);
    }
    return event;
}

kernel_event *work_new_copy(const kernel_view *to, const kernel_view *from) {
    kernel_event *event = copy_check(to, from) ? NULL : new_event(WORK_COPY, 2);
    if (!event)
        return NULL;
    event->copy = (queued_copy){*to, *from};
    add_use(event, to, false, true);
    add_use(event, from, true, false);
    return event;
}

kernel_event *work_new_mark(kernel_event *after) {
    kernel_event *event = new_event(WORK_MARK, 0);
    if (event && after) {
        after->references++;
        event->after = after;
    }
    return event;
}

kernel_status work_run(kernel_event *event) {
    switch (event->kind) {
    case WORK_LAUNCH:
        return kernel_execute_passes(event->launch.kernel, event->launch.range,
                                     event->launch.passes);
    case WORK_COPY: return kernel_copy(event->copy.to, event->copy.from);
    default: return KERNEL_OK;
    }
}

/* Each is forgotten before it is released, so that a child of fork never releases it again. */
void work_let_go(kernel_event *event, bool keep_written) {
    for (use *u = event->uses; u < event->uses + event->use_count; u++)
        if (u->block && !(keep_written && u->written)) {
            block *held = u->block;
            u->block = NULL;
            block_release(held);
        }
    kernel_event *after = event->after;
    event->after = NULL;
    kernel_event_free(after);
}

void kernel_event_free(kernel_event *event) {
    if (!event || --event->references)
        return;
    work_let_go(event, false);
    if (event->kind == WORK_LAUNCH)
        kernel_free(event->launch.kernel);
    series_release(event->series);
    free(event);
}

void work_drop_all(event_list *events) {
    for (kernel_event *event = TAILQ_FIRST(events), *next; event; event = next) {
        next = TAILQ_NEXT(event, link);
        work_let_go(event, false);
        kernel_event_free(event);
    }
}
