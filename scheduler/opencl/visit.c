/* A visit on a device. Arrays are changed in place, and their lease says what a failure leaves.
 * Borrowed memory stays as it is until all that the device had to do has succeeded. */
#include "scheduler/visit.h"

#include "scheduler/footprint.h"
#include "scheduler/opencl/buffers.h"

#include <stdlib.h>

/* Stands in for a borrowed view. It has the same strides, and gaps of its own. */
typedef struct stand_in {
    char *image;  /* on the host; NULL if the view needs no stand-in */
    size_t first; /* the offset of element [0, 0, ...] */
    device_memory memory;
} stand_in;

/* Copies a view's elements to its image, or back. */
static kernel_status copy_elements(kernel_view view, const stand_in *s, bool back) {
    for (int d = 0; d < view.rank; d++)
        if (!view.stride[d])
            view.extent[d] = 1;
    kernel_view image = view;
    image.data = s->image + s->first;
    image.read_only = false;
    return back ? kernel_copy(view, image) : kernel_copy(image, view);
}

static kernel_status check_apart(const visit *v, int borrowed) {
    footprint own = footprint_of(&v->views[borrowed]);
    for (int i = 0; i < borrowed; i++) {
        footprint other = footprint_of(&v->views[i]);
        if (!(v->views[i].read_only && v->views[borrowed].read_only) &&
            footprints_may_meet(&own, &other))
            return error_set(KERNEL_ERROR_UNIT,
                             "views %d and %d overlap in borrowed memory, and one is written", i,
                             borrowed);
    }
    return KERNEL_OK;
}

static kernel_status upload(const visit *v, int i, device *d, stand_in *s) {
    const kernel_view *view = &v->views[i];
    footprint f = footprint_of(view);
    if (!f.size || lease_find(&v->lease, view))
        return KERNEL_OK;
    size_t size = f.span.end - f.span.begin;
    if (check_apart(v, i) || device_allocate(d, NULL, size, &s->memory))
        return KERNEL_ERROR_UNIT;
    s->first = (uintptr_t)view->data - f.span.begin;
    s->image = calloc(size, 1);
    kernel_status status = s->image ? copy_elements(*view, s, false) : error_out_of_memory();
    return status ? status
                  : device_transfer((device_address){.memory = &s->memory},
                                    (device_address){.host = s->image}, size);
}

static void locate(visit *v, int i, const stand_in *s) {
    const holding *h = lease_find(&v->lease, &v->views[i]);
    v->site.memory[i] = h ? h->memory.buffer : s->memory.buffer;
    v->site.offset[i] = h ? (size_t)((char *)v->views[i].data - h->block->base) : s->first;
}

/* The queue runs in order, so without an event, a read of any byte waits for all before it. */
static kernel_status await_commands(const visit *v, device *d) {
    if (v->site.event)
        return driver_await(&(cl_event){v->site.event}, 1);
    for (int i = 0; i < v->count; i++)
        if (v->site.memory[i])
            return buffer_read(d, v->site.memory[i], 0, &(char){0}, 1);
    return KERNEL_OK;
}

/* The wait is outside the guard, so that a handler that the host installs meanwhile stays. */
static kernel_status call_and_wait(visit *v, device *d) {
    v->site.effect = KERNEL_UNTOUCHED;
    if (device_enter(d, false))
        return KERNEL_ERROR_UNIT;
    if (driver_guard()) {
        device_leave(d);
        return KERNEL_ERROR_UNIT;
    }
    kernel_status status = device_open(d);
    if (!status) {
        v->site.queue = d->queue;
        v->site.effect = KERNEL_CHANGED;
        status = visit_call(v);
    }
    driver_unguard();
    if (v->site.queue && await_commands(v, d))
        status = KERNEL_ERROR_UNIT;
    device_leave(d);
    return status;
}

static lease_outcome outcome_of(kernel_effect effect) {
    return effect == KERNEL_UNTOUCHED     ? LEASE_UNTOUCHED
           : effect == KERNEL_OVERWRITTEN ? LEASE_REPEATABLE
                                          : LEASE_SPOILT;
}

static kernel_status run_leased(visit *v, device *d, const stand_in *stand_ins) {
    kernel_status status = lease_begin(&v->lease, d);
    if (status)
        return status;
    for (int i = 0; i < v->count; i++)
        locate(v, i, &stand_ins[i]);
    status = call_and_wait(v, d);
    for (int i = 0; !status && i < v->count; i++) {
        const stand_in *s = &stand_ins[i];
        if (s->image && !v->views[i].read_only)
            status = device_transfer((device_address){.host = s->image},
                                     (device_address){.memory = &s->memory}, s->memory.size);
    }
    if (lease_end(&v->lease, status ? outcome_of(v->site.effect) : LEASE_DONE))
        return status;
    return error_set(KERNEL_ERROR_LOST,
                     "a visit failed on opencl:%d, which had the only copy of an array that it "
                     "writes: %s",
                     d->number, kernel_last_error()->message);
}

kernel_status visit_device(visit *v, device *d) {
    stand_in stand_ins[KERNEL_MAX_VISITED] = {0};
    kernel_status status = KERNEL_OK;
    for (int i = 0; !status && i < v->count; i++)
        status = upload(v, i, d, &stand_ins[i]);
    if (!status)
        status = run_leased(v, d, stand_ins);
    for (int i = 0; i < v->count; i++) {
        if (!status && stand_ins[i].image && !v->views[i].read_only)
            status = copy_elements(v->views[i], &stand_ins[i], true);
        device_release(&stand_ins[i].memory);
        free(stand_ins[i].image);
    }
    return status;
}
