/* A launch on a device, from the choice of device to the commit. Until `finish`, which cannot fail,
 * nothing that the host can see has changed, so any failure leaves the launch to the next unit. */
#include "scheduler/opencl/capacity.h"
#include "scheduler/opencl/job.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The room for `print`, in words. A launch that needs more starts again with more. */
enum { FIRST_LINES_SIZE = 1 << 16, LINES_GROWTH = 16, LAST_LINES_SIZE = 1 << 28 };

static kernel_status run_until_lines_fit(device_job *job) {
    for (job->lines_size = FIRST_LINES_SIZE;; job->lines_size *= LINES_GROWTH) {
        job->report = (opencl_report){0};
        kernel_status status = job_run(job);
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
    const vm_site *site = &job->program->interface.sites.at[job->report.trapped - 1];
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

static void finish(const device_job *job) {
    vm_launch *launch = job->launch;
    const opencl_report *report = &job->report;
    const vm_site *sites = job->program->interface.sites.at;
    if (report->trapped) {
        vm_trap trap = {.site = sites[report->trapped - 1],
                        .index = report->index,
                        .extent = report->extent,
                        .array = report->array};
        memcpy(trap.item, report->item, sizeof trap.item);
        launch->words[VM_WORD_PASS] = report->pass;
        vm_raise(launch, &trap);
    }
    /* A launch never resumes, so one that has not stopped by now was downloaded in full. */
    if (!vm_stopped(launch))
        staging_commit(job->staging);
    for (uint32_t at = 0; at < report->printed;) {
        const vm_format *format = sites[job->lines[at]].format;
        vm_print(launch, format, &job->lines[at + 1]);
        at += 1 + format->count;
    }
}

static bool is_empty(const device_request *request, const vm_launch *launch) {
    const uint64_t *size = &launch->words[VM_WORD_SIZE];
    return !size[0] || !size[1] || !size[2] || !request->passes;
}

static kernel_status execute(const device_request *request, vm_launch *launch, device *d,
                             staging *s) {
    if (driver_usable() || staging_plan(s, launch, request->views))
        return kernel_last_error()->status;
    /* An empty range is built for too, so that it ends up on the unit that a larger one would. */
    device_program *program = program_find(request->cache, d, launch, s->variant);
    if (program && is_empty(request, launch))
        return KERNEL_OK;
    if (!program || capacity_check(program, s, launch) || staging_gather(s))
        return kernel_last_error()->status;

    device_job job = {
        .program = program, .staging = s, .launch = launch, .passes = request->passes};
    kernel_status status = run_until_lines_fit(&job);
    if (!status)
        status = check_waits(&job);
    if (status)
        launch->done = 0;
    else
        finish(&job);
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
