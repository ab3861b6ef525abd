/* A launch on a device, from the choice of device to the commit. Until `finish`, which cannot fail,
 * nothing that the host can see has changed, so any failure leaves the launch to the next unit. */
#include "scheduler/opencl/buffers.h"
#include "scheduler/opencl/capacity.h"
#include "scheduler/opencl/job.h"
#include "scheduler/opencl/staging.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The room for `print`, in words. A launch that needs more starts again with more. */
enum { FIRST_LINES_SIZE = 1 << 16, LINES_GROWTH = 16, LAST_LINES_SIZE = 1 << 28 };

static kernel_status attempt(device_job *job, const staging *s) {
    device *d = job->program->device;
    cl_mem buffers[VM_MAX_PARAMETERS] = {0}, arrays[VM_MAX_PARAMETERS];
    kernel_status status = device_enter(d, false);
    if (status)
        return status;
    for (uint32_t i = 0; !status && i < s->buffer_count; i++) {
        const staged_buffer *b = &s->buffers[i];
        if (b->size && !(status = buffer_take(d, b->size, &buffers[i])))
            status = buffer_write(d, buffers[i], 0, b->before, b->size);
    }
    device_leave(d);
    for (uint32_t i = 0; i < s->array_count; i++)
        arrays[i] = s->arrays[i].buffer ? buffers[s->arrays[i].buffer - s->buffers] : NULL;
    job->arrays = arrays;
    if (!status)
        status = job_run(job);
    if (device_enter(d, false))
        return KERNEL_ERROR_UNIT;
    for (uint32_t i = 0; i < s->buffer_count; i++) {
        const staged_buffer *b = &s->buffers[i];
        if (!status && b->after && !job->report.trapped && !vm_stopped(job->launch))
            status = buffer_read(d, buffers[i], 0, b->after, b->size);
        buffer_give(d, b->size, buffers[i]);
    }
    device_leave(d);
    return status;
}

static kernel_status check_buffers(const staging *s, const device *d) {
    for (uint32_t i = 0; i < s->buffer_count; i++)
        if (s->buffers[i].size > d->largest_buffer)
            return error_set(KERNEL_ERROR_UNIT,
                             "%s needs a buffer of %zu bytes, and the largest on %s has %" PRIu64,
                             s->buffers[i].first->parameter->name, s->buffers[i].size, d->name,
                             (uint64_t)d->largest_buffer);
    return KERNEL_OK;
}

static kernel_status run_until_lines_fit(device_job *job, const staging *s) {
    int64_t done = job->launch->done;
    for (job->lines_size = FIRST_LINES_SIZE;; job->lines_size *= LINES_GROWTH) {
        job->report = (opencl_report){0};
        job->launch->done = done;
        kernel_status status = attempt(job, s);
        if (status || !job->report.overflowed)
            return status;
        uint64_t bytes = job->lines_size * sizeof *job->lines;
        if (job->lines_size == LAST_LINES_SIZE ||
            bytes * LINES_GROWTH > job->program->device->largest_buffer)
            return error_set(
                KERNEL_ERROR_UNIT,
                "the kernel prints more than the device can hold, in %" PRIu64 " bytes", bytes);
    }
}

/* A device cannot tell a deadlock from a long wait, so it leaves the verdict to the next unit. */
static kernel_status check_waits(const device_job *job) {
    if (!job->report.trapped || !vm_poll(job->launch))
        return KERNEL_OK;
    const vm_site *site = job_trap_site(job);
    if (site->fault != VM_FAULT_DEADLOCK)
        return KERNEL_OK;
    char loop[32] = "a loop";
    if (site->line)
        snprintf(loop, sizeof loop, "the loop at line %u",
                 vm_find_place(job->launch->module, site->line).line);
    return error_set(KERNEL_ERROR_UNIT,
                     "%s waited too long for memory to change; on a device a loop can wait only "
                     "for an earlier group",
                     loop);
}

static void finish(const device_job *job, const staging *s) {
    if (!job->report.trapped && !vm_stopped(job->launch))
        staging_commit(s);
    job_deliver(job);
}

static kernel_status execute(const device_request *request, vm_launch *launch, device *d,
                             staging *s) {
    if (driver_usable() || staging_plan(s, launch, request->views))
        return kernel_last_error()->status;
    /* An empty range is built for too, so that it ends up on the unit that a larger one would. */
    device_program *program =
        program_find(&(program_request){request->cache, d, launch->kernel, s->words, s->variant});
    if (program && portion_items(&request->part) == 0)
        return KERNEL_OK;
    if (!program || check_buffers(s, d) || capacity_check(program, launch) || staging_gather(s))
        return kernel_last_error()->status;

    device_job job = {
        .program = program, .launch = launch, .part = request->part, .words = s->words};
    kernel_status status = run_until_lines_fit(&job, s);
    if (!status)
        status = check_waits(&job);
    if (status)
        launch->done = 0;
    else
        finish(&job, s);
    free(job.lines);
    return status;
}

kernel_status device_execute(const device_request *request, vm_launch *launch, int *number) {
    device *d = device_find(request->device);
    if (!d)
        return KERNEL_ERROR_UNIT;
    *number = d->number;
    staging s = {0};
    kernel_status status = execute(request, launch, d, &s);
    staging_free(&s);
    return status;
}
