/* A launch on a device, from its layout to the commit. Until the commit, which cannot fail, no
 * borrowed array that the kernel reads has changed, so a failure leaves the launch to the next
 * unit. Arrays that live on the device are changed in place, and their lease says what is left. */
#include "scheduler/opencl/capacity.h"
#include "scheduler/opencl/cargo.h"
#include "scheduler/opencl/job.h"
#include "support/clock.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The room for `print`, in words. A launch that needs more starts again with more. */
enum { FIRST_LINES_SIZE = 1 << 16, LINES_GROWTH = 16, LAST_LINES_SIZE = 1 << 28 };

static bool has_finished(const device_job *job) {
    return !job_trap_site(job) && !job->report.overflowed && !vm_stopped(job->launch);
}

static kernel_status attempt(const device_request *request, const staging *s, device_job *job) {
    cargo c; /* large, and so not zeroed */
    c.device = request->device, c.staging = s, c.report = request->report;
    job->arrays = c.arrays;
    int64_t start = clock_now();
    kernel_status status = cargo_upload(&c);
    request->report->transfer_time += clock_seconds_since(start);
    if (!status)
        status = job_run(job);
    start = clock_now();
    if (!status && has_finished(job)) {
        status = cargo_download(&c);
        if (!status)
            staging_commit(s);
    }
    cargo_release(&c, status);
    request->report->transfer_time += clock_seconds_since(start);
    job->arrays = NULL;
    return status;
}

static kernel_status run_until_lines_fit(const device_request *request, const staging *s,
                                         device_job *job) {
    int64_t done = job->launch->done;
    for (job->lines_size = FIRST_LINES_SIZE;; job->lines_size *= LINES_GROWTH) {
        job->report = (opencl_report){0};
        kernel_status status = attempt(request, s, job);
        if (status || !job->report.overflowed)
            return status;
        job->launch->done = done;
        uint64_t bytes = job->lines_size * sizeof *job->lines;
        if (job->lines_size == LAST_LINES_SIZE ||
            bytes * LINES_GROWTH > request->device->largest_buffer)
            return error_set(
                KERNEL_ERROR_UNIT,
                "the kernel prints more than the device can hold, in %" PRIu64 " bytes", bytes);
    }
}

/* A device cannot tell a deadlock from a long wait, so it leaves the verdict to the next unit, if
 * that can have the arrays as they were. */
static kernel_status check_waits(const device_request *request, const device_job *job) {
    const vm_site *site = job_trap_site(job);
    if (!site || site->fault != VM_FAULT_DEADLOCK || !vm_poll(job->launch) ||
        (request->lease->place && !lease_can_undo(request->lease, LEASE_SPOILT)))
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

static lease_outcome outcome_of(const device_job *job, kernel_status status) {
    if (!status)
        return LEASE_DONE;
    if (!job->started)
        return LEASE_UNTOUCHED;
    /* What atomics give depends on the order of the items, and may decide what is written. */
    return job->launch->kernel->features & VM_USES_ATOMICS ? LEASE_SPOILT : LEASE_REPEATABLE;
}

static void find_overwritten(const device_request *request, staging *s,
                             const device_program *program) {
    if (vm_slice_items(&request->part.box) != (int64_t)vm_range_items(s->words))
        return;
    for (staged_buffer *b = s->buffers; b < s->buffers + s->buffer_count; b++)
        b->overwritten = staged_is_borrowed(b) && b->written && b->packed && b->array_count == 1 &&
                         program_overwrites(program, s->words, (uint32_t)(b->first - s->arrays));
}

static kernel_status run(const device_request *request, staging *s, device_program *program) {
    device_job job = {
        .program = program, .launch = request->launch, .part = request->part, .words = s->words};
    int64_t start = clock_now(), done = job.launch->done;
    find_overwritten(request, s, program);
    kernel_status status = staging_gather(s);
    request->report->transfer_time += clock_seconds_since(start);
    if (!status)
        status = run_until_lines_fit(request, s, &job);
    if (!status)
        status = check_waits(request, &job);
    request->report->compile_time += (double)job.compile_time / SECOND;
    lease *l = request->lease;
    if (!lease_end(l, l->place ? outcome_of(&job, status) : LEASE_DONE))
        status = error_set(KERNEL_ERROR_LOST,
                           "opencl:%d failed during the launch, and had the only copy of an array "
                           "that it writes: %s",
                           request->device->number, kernel_last_error()->message);
    if (status)
        job.launch->done = done;
    else
        job_deliver(&job);
    free(job.lines);
    return status;
}

static kernel_status execute(const device_request *request, staging *s) {
    program_request wanted;
    if (driver_usable() || staging_plan(s, request, &wanted))
        return kernel_last_error()->status;
    /* An empty range is built for too, so that it ends up on the unit that a larger one would. */
    int64_t start = program_is_settled(&wanted) ? 0 : clock_now();
    if (start && request->unbuilt) {
        *request->unbuilt = true;
        return error_set(KERNEL_ERROR_UNIT, "the program is not built");
    }
    device_program *program = program_find(&wanted);
    if (start)
        request->report->compile_time += clock_seconds_since(start);
    if (program && portion_items(&request->part) == 0)
        return KERNEL_OK;
    if (!program || cargo_check(s, request->device) || capacity_check(program, request->launch))
        return kernel_last_error()->status;
    kernel_status status = lease_begin(
        request->lease, staging_keeps_residents(wanted.kernel) ? request->device : NULL);
    return status ? status : run(request, s, program);
}

kernel_status device_execute(const device_request *request) {
    staging s = {0};
    kernel_status status = execute(request, &s);
    staging_free(&s);
    return status;
}
