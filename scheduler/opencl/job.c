/* A launch's life on the device. Slices go in batches that take a few tens of milliseconds, and
 * between batches the device is left to other threads while this one polls. */
#include "scheduler/opencl/job.h"

#include "scheduler/opencl/capacity.h"
#include "support/clock.h"

#include <math.h>
#include <stdlib.h>

enum {
    BATCH_TIME = 25 * MILLISECOND,
    MOST_GROWTH = 4, /* from one batch to the next, since work may be uneven */
    MOST_ENQUEUES = 256,
    /* The items in a group, and the groups that keep a compute unit busy: */
    GPU_GROUP = 256,
    GPU_OCCUPANCY = 8,
    CPU_GROUP = 64,
    CPU_OCCUPANCY = 2,
    /* The trips of a loop that waits which take a few seconds: */
    GPU_PATIENCE = 1 << 23,
    CPU_PATIENCE = 1 << 27,
};

typedef struct runner {
    device_job *job;
    device *device;
    const opencl_interface *interface;
    cl_mem arrays[VM_MAX_PARAMETERS]; /* by staged buffer */
    cl_mem words, report, lines;
    slicer slicer;
    uint64_t turn, groups_done;
    int64_t wave, budget; /* in groups: what fills the device, and what the next batch may take */
    int64_t items_done;
} runner;

/* Transfers block, so that the driver never holds host memory after a failure. */
static kernel_status create_buffer(runner *r, cl_mem *buffer, bool written, const void *data,
                                   size_t size) {
    cl_int code;
    cl_event event;
    *buffer = driver.clCreateBuffer(
        r->device->context, written ? CL_MEM_READ_WRITE : CL_MEM_READ_ONLY, size, NULL, &code);
    if (code != CL_SUCCESS || !data)
        return driver_check("clCreateBuffer", code);
    if (DRIVER_CALL(clEnqueueWriteBuffer, r->device->queue, *buffer, CL_TRUE, 0, size, data, 0,
                    NULL, &event))
        return KERNEL_ERROR_UNIT;
    return driver_await(&event, 1);
}

static kernel_status read_buffer(runner *r, cl_mem buffer, void *data, size_t size) {
    cl_event event;
    if (DRIVER_CALL(clEnqueueReadBuffer, r->device->queue, buffer, CL_TRUE, 0, size, data, 0, NULL,
                    &event))
        return KERNEL_ERROR_UNIT;
    return driver_await(&event, 1);
}

static kernel_status upload(runner *r) {
    device_job *job = r->job;
    const staging *s = job->staging;
    kernel_status status = KERNEL_OK;
    for (uint32_t i = 0; !status && i < s->buffer_count; i++) {
        const staged_buffer *b = &s->buffers[i];
        if (b->size)
            status = create_buffer(r, &r->arrays[i], b->written || b->atomic, b->before, b->size);
    }
    if (!status && r->interface->has_words)
        status = create_buffer(r, &r->words, false, s->words,
                               job->launch->kernel->word_count * sizeof *s->words);
    if (!status && r->interface->has_report)
        status = create_buffer(r, &r->report, true, &job->report, sizeof job->report);
    if (!status && r->interface->has_lines)
        status = create_buffer(r, &r->lines, true, NULL, job->lines_size * sizeof *job->lines);
    return status;
}

static kernel_status set_argument(runner *r, cl_uint position, const device_slice *slice) {
    const staging *s = r->job->staging;
    uint32_t index = r->interface->arguments.at[position].index;
    const vm_launch *launch = r->job->launch;
    size_t local_bytes = 0;
    uint64_t patience = r->device->gpu ? GPU_PATIENCE : CPU_PATIENCE;
    const cl_mem *buffer = NULL;
    cl_ulong word = 0;
    switch (r->interface->arguments.at[position].kind) {
    case OPENCL_BEGIN: word = slice->begin[index]; break;
    case OPENCL_COUNT: word = slice->count[index]; break;
    case OPENCL_WORD: word = index == VM_WORD_PASS ? (uint64_t)slice->pass : s->words[index]; break;
    case OPENCL_TURN: word = r->turn; break;
    case OPENCL_LINES_SIZE: word = r->job->lines_size; break;
    case OPENCL_BLOCK_SIZE: word = launch->local_bytes; break;
    case OPENCL_FIRST_TICKET: word = r->groups_done; break;
    case OPENCL_ITEM_PATIENCE: word = patience; break;
    /* On a CPU, one thread makes the trips of all the items. */
    case OPENCL_GROUP_PATIENCE:
        word = patience / (r->device->gpu ? 1 : vm_group_items(launch->words));
        break;
    case OPENCL_ARRAY: buffer = &r->arrays[s->arrays[index].buffer - s->buffers]; break;
    case OPENCL_WORDS: buffer = &r->words; break;
    case OPENCL_REPORT: buffer = &r->report; break;
    case OPENCL_LINES: buffer = &r->lines; break;
    case OPENCL_BLOCK: local_bytes = launch->local_bytes ? launch->local_bytes : 1; break;
    case OPENCL_EXCHANGE: local_bytes = capacity_exchange_bytes(r->job->program, launch); break;
    }
    cl_kernel kernel = r->job->program->kernel;
    if (local_bytes)
        return DRIVER_CALL(clSetKernelArg, kernel, position, local_bytes, NULL);
    return buffer ? DRIVER_CALL(clSetKernelArg, kernel, position, sizeof(cl_mem), buffer)
                  : DRIVER_CALL(clSetKernelArg, kernel, position, sizeof word, &word);
}

static kernel_status enqueue(runner *r, const device_slice *slice, cl_event *event) {
    for (cl_uint i = 0; i < r->interface->arguments.count; i++)
        if (set_argument(r, i, slice))
            return KERNEL_ERROR_UNIT;
    r->turn ^= 1;
    r->groups_done += slice->groups;
    return DRIVER_CALL(clEnqueueNDRangeKernel, r->device->queue, r->job->program->kernel,
                       KERNEL_MAX_AXES, NULL, slice->global, slice->local, 0, NULL, event);
}

static bool is_finished(const runner *r) {
    return r->slicer.pass == r->job->passes;
}

static kernel_status run_batch(runner *r) {
    cl_event events[MOST_ENQUEUES];
    cl_uint count = 0;
    int64_t spent = 0, start = clock_now();
    kernel_status status = KERNEL_OK;
    while (!status && !is_finished(r) && count < MOST_ENQUEUES && spent + r->wave <= r->budget) {
        device_slice slice = slicer_next(&r->slicer, r->budget - spent);
        status = enqueue(r, &slice, &events[count]);
        count += !status;
        /* Less than a wave takes as long as a whole one. */
        spent += slice.groups > r->wave ? slice.groups : r->wave;
        r->items_done += slice.item_count;
    }
    if (driver_await(events, count) || status)
        return KERNEL_ERROR_UNIT;
    double growth = fmin(MOST_GROWTH, BATCH_TIME / (double)(clock_now() - start + 1));
    r->budget = (int64_t)fmax((double)r->wave, (double)spent * growth);
    return r->report ? read_buffer(r, r->report, &r->job->report, sizeof r->job->report)
                     : KERNEL_OK;
}

static kernel_status download(runner *r) {
    device_job *job = r->job;
    if (job->report.printed && !job->report.overflowed) {
        size_t size = job->report.printed * sizeof *job->lines;
        job->lines = malloc(size);
        if (!job->lines)
            return error_out_of_memory();
        if (read_buffer(r, r->lines, job->lines, size))
            return KERNEL_ERROR_UNIT;
    }
    if (job->report.trapped || vm_stopped(job->launch))
        return KERNEL_OK;
    for (uint32_t i = 0; i < job->staging->buffer_count; i++) {
        const staged_buffer *b = &job->staging->buffers[i];
        if (b->after && read_buffer(r, r->arrays[i], b->after, b->size))
            return KERNEL_ERROR_UNIT;
    }
    return KERNEL_OK;
}

static void release_buffer(cl_mem buffer) {
    if (buffer)
        DRIVER_RELEASE(clReleaseMemObject, buffer);
}

static kernel_status release(runner *r) {
    for (uint32_t i = 0; i < r->job->staging->buffer_count; i++)
        release_buffer(r->arrays[i]);
    release_buffer(r->words);
    release_buffer(r->report);
    release_buffer(r->lines);
    return KERNEL_OK;
}

static kernel_status take_turn(runner *r, kernel_status (*step)(runner *r)) {
    if (device_enter(r->device, !r->job->program->has_run))
        return KERNEL_ERROR_UNIT;
    kernel_status status = step(r);
    device_leave(r->device);
    return status;
}

static slicer start_slicer(const device_program *p, const vm_launch *launch) {
    if (opencl_cooperates(launch->kernel))
        return slicer_start_flat(launch->words, capacity_work_group(p, launch));
    size_t usual = p->device->gpu ? GPU_GROUP : CPU_GROUP, largest = capacity_largest_group(p);
    return slicer_start(launch->words, largest < usual ? largest : usual, p->device->widest_group);
}

kernel_status job_run(device_job *job) {
    device_program *p = job->program;
    device *d = p->device;
    runner r = {
        .job = job,
        .device = d,
        .interface = &p->interface,
        .slicer = start_slicer(p, job->launch),
        .wave = (int64_t)(d->compute_units ? d->compute_units : 1) *
                (d->gpu ? GPU_OCCUPANCY : CPU_OCCUPANCY),
    };
    r.budget = r.wave;
    kernel_status status = take_turn(&r, upload);
    while (!status && !is_finished(&r) && !job->report.trapped && vm_poll(job->launch)) {
        status = take_turn(&r, run_batch);
        if (r.items_done > job->launch->done) /* an earlier attempt may have got further */
            job->launch->done = r.items_done;
    }
    if (!status)
        status = take_turn(&r, download);
    take_turn(&r, release);
    if (!status && r.items_done)
        p->has_run = true;
    return status;
}
