/* A launch's life on the device. Slices go in batches that take a few tens of milliseconds, and
 * between batches the device is left to other threads while this one polls. A launch like the last
 * one starts at the pace that was found then, so a short one is a single enqueue. */
#include "scheduler/opencl/job.h"

#include "scheduler/opencl/buffers.h"
#include "scheduler/opencl/capacity.h"
#include "scheduler/opencl/slicer.h"
#include "support/clock.h"
#include "translator/teams.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    BATCH_TIME = 25 * MILLISECOND,
    MOST_GROWTH = 4, /* from one batch to the next, since work may be uneven */
    MOST_ENQUEUES = 256,
    /* The items in a group, and the groups that keep a compute unit busy: */
    GPU_GROUP = 256,
    GPU_OCCUPANCY = 8,
    CPU_GROUP = 64,
    CPU_OCCUPANCY = 2,
    NARROWEST_GPU_GROUP = 32,
    /* In a serial program: the spans that even out a compute unit's work, and the items without
     * loops that are worth one. */
    SPANS_FOR_EACH_UNIT = 32,
    QUICK_SPAN = 1024,
    /* The trips of a loop that waits which take a few seconds: */
    GPU_PATIENCE = 1 << 23,
    CPU_PATIENCE = 1 << 27,
};

typedef struct runner {
    device_job *job;
    device *device;
    const opencl_interface *interface;
    cl_mem words, report, lines;
    slicer slicer;
    uint64_t turn, groups_done;
    int64_t wave, budget; /* in groups: what fills the device, and what the next batch may take */
    int64_t items_done;
    int64_t spent, time; /* over all batches: groups as the budget counts them, and nanoseconds */
} runner;

static size_t words_bytes(const runner *r) {
    return r->job->launch->kernel->word_count * sizeof *r->job->words;
}

/* Stands for all that may set the trips of loops, but for data. */
static uint64_t digest_of(const device_job *job) {
    const vm_function *kernel = job->launch->kernel;
    uint64_t digest = 0;
    for (uint32_t i = 0, w = 0; job->program->interface.has_loops && i < kernel->parameter_count;
         i++) {
        const vm_variable *p = &kernel->variables.at[i];
        bool counts = !p->type.rank && !vm_is_float(p->type.element);
        for (; w < vm_stride_word(p, p->type.rank); w++)
            if (w != VM_WORD_PASS && (w != p->word || counts))
                digest = (digest + job->words[w]) * UINT64_C(0x9e3779b97f4a7c15);
    }
    return digest;
}

static kernel_status take_report(runner *r) {
    device_job *job = r->job;
    r->report = job->program->clean_report;
    job->program->clean_report = NULL;
    if (r->report)
        return KERNEL_OK;
    return buffer_take(r->device, sizeof job->report, &r->report) ||
                   buffer_write(r->device, r->report, 0, &job->report, sizeof job->report)
               ? KERNEL_ERROR_UNIT
               : KERNEL_OK;
}

static kernel_status upload(runner *r) {
    device_job *job = r->job;
    device *d = r->device;
    if (job->program->budget > r->budget && job->program->paced_for == digest_of(job))
        r->budget = job->program->budget;
    if (r->interface->has_words && (buffer_take(d, words_bytes(r), &r->words) ||
                                    buffer_write(d, r->words, 0, job->words, words_bytes(r))))
        return KERNEL_ERROR_UNIT;
    if (r->interface->has_report && take_report(r))
        return KERNEL_ERROR_UNIT;
    return r->interface->has_lines ? buffer_take(d, job->lines_size * sizeof *job->lines, &r->lines)
                                   : KERNEL_OK;
}

/* A buffer is always set, since a new one may have the handle of one that is gone. */
static kernel_status set_word(device_program *p, cl_uint position, cl_ulong word) {
    struct program_argument *held = &p->arguments[position];
    if (held->is_set && held->word == word)
        return KERNEL_OK;
    kernel_status status = DRIVER_CALL(clSetKernelArg, p->kernel, position, sizeof word, &word);
    *held = (struct program_argument){!status, word};
    return status;
}

static kernel_status set_argument(runner *r, cl_uint position, const device_slice *slice) {
    uint32_t index = r->interface->arguments.at[position].index;
    const vm_launch *launch = r->job->launch;
    size_t local_bytes = 0;
    uint64_t patience = r->device->gpu ? GPU_PATIENCE : CPU_PATIENCE;
    const cl_mem *buffer = NULL;
    cl_ulong word = 0;
    switch (r->interface->arguments.at[position].kind) {
    case OPENCL_BEGIN: word = slice->begin[index]; break;
    case OPENCL_COUNT: word = slice->count[index]; break;
    case OPENCL_SPAN: word = slice->span; break;
    case OPENCL_WORD:
        word = index == VM_WORD_PASS ? (uint64_t)slice->pass : r->job->words[index];
        break;
    case OPENCL_TURN: word = r->turn; break;
    case OPENCL_LINES_SIZE: word = r->job->lines_size; break;
    case OPENCL_BLOCK_SIZE: word = launch->local_bytes; break;
    case OPENCL_FIRST_TICKET: word = r->groups_done; break;
    case OPENCL_ITEM_PATIENCE: word = patience; break;
    /* On a CPU, one thread makes the trips of all the items. */
    case OPENCL_GROUP_PATIENCE:
        word = patience / (r->device->gpu ? 1 : vm_group_items(launch->words));
        break;
    case OPENCL_ARRAY: buffer = &r->job->arrays[index]; break;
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
                  : set_word(r->job->program, position, word);
}

static kernel_status enqueue(runner *r, const device_slice *slice, cl_event *event) {
    for (cl_uint i = 0; i < r->interface->arguments.count; i++)
        if (set_argument(r, i, slice))
            return KERNEL_ERROR_UNIT;
    r->job->started = true;
    r->turn ^= 1;
    r->groups_done += slice->groups;
    return DRIVER_CALL(clEnqueueNDRangeKernel, r->device->queue, r->job->program->kernel,
                       KERNEL_MAX_AXES, NULL, slice->global, slice->local, 0, NULL, event);
}

static bool is_finished(const runner *r) {
    return r->slicer.pass == r->job->part.end_pass;
}

/* OpenCL need tell of a failed command only through its event. NVIDIA's clFinish does too, and
 * there an event costs a sixth of a short launch. */
static bool needs_events(const device *d) {
    return !d->nvidia;
}

/* Waits for a batch, even one that has failed part of the way. The read of the report queues up
 * behind the kernels, so that the host waits only once. */
static kernel_status await_batch(runner *r, const cl_event *events, cl_uint count,
                                 kernel_status status) {
    device *d = r->device;
    opencl_report report = {0};
    bool reads = !status && r->report;
    if (needs_events(d)) {
        if (reads)
            status = buffer_read(d, r->report, 0, &report, sizeof report);
        status = driver_await(events, count) ? KERNEL_ERROR_UNIT : status;
    } else if (reads ? buffer_read_and_finish(d, r->report, &report, sizeof report)
                     : DRIVER_CALL(clFinish, d->queue)) {
        status = KERNEL_ERROR_UNIT;
    }
    if (!status)
        r->job->report = report;
    return status;
}

static kernel_status run_batch(runner *r) {
    cl_event events[MOST_ENQUEUES];
    cl_uint count = 0;
    int64_t spent = 0, start = clock_now();
    kernel_status status = KERNEL_OK;
    while (!status && !is_finished(r) && count < MOST_ENQUEUES && spent + r->wave <= r->budget) {
        device_slice slice = slicer_next(&r->slicer, r->budget - spent);
        status = enqueue(r, &slice, needs_events(r->device) ? &events[count] : NULL);
        count += !status;
        /* Less than a wave takes as long as a whole one. */
        spent += slice.groups > r->wave ? slice.groups : r->wave;
        r->items_done += slice.item_count;
    }
    if (await_batch(r, events, count, status))
        return KERNEL_ERROR_UNIT;
    int64_t time = clock_now() - start + 1;
    r->spent += spent;
    r->time += time;
    double growth = fmin(MOST_GROWTH, BATCH_TIME / (double)time);
    r->budget = (int64_t)fmax((double)r->wave, (double)spent * growth);
    return KERNEL_OK;
}

/* Leaves what the next launch can use. */
static void bequeath(runner *r) {
    device_program *p = r->job->program;
    const opencl_report *report = &r->job->report;
    if (!p->clean_report && !report->trapped && !report->printed && !report->tickets) {
        p->clean_report = r->report;
        r->report = NULL;
    }
    if (is_finished(r) && !report->trapped) {
        p->paced_for = digest_of(r->job);
        p->budget = (int64_t)((double)r->spent * BATCH_TIME / (double)r->time);
    }
}

static kernel_status download(runner *r) {
    device_job *job = r->job;
    bequeath(r);
    if (job->report.printed && !job->report.overflowed) {
        size_t size = job->report.printed * sizeof *job->lines;
        job->lines = malloc(size);
        if (!job->lines)
            return error_out_of_memory();
        if (buffer_read(r->device, r->lines, 0, job->lines, size))
            return KERNEL_ERROR_UNIT;
    }
    return KERNEL_OK;
}

static kernel_status release(runner *r) {
    buffer_give(r->device, words_bytes(r), r->words);
    buffer_give(r->device, sizeof r->job->report, r->report);
    buffer_give(r->device, r->job->lines_size * sizeof *r->job->lines, r->lines);
    return KERNEL_OK;
}

static kernel_status take_turn(runner *r, kernel_status (*step)(runner *r)) {
    if (device_enter(r->device, !r->job->program->has_run))
        return KERNEL_ERROR_UNIT;
    kernel_status status = step(r);
    device_leave(r->device);
    return status;
}

static int64_t compute_units(const device *d) {
    return d->compute_units ? d->compute_units : 1;
}

/* On a GPU, few items that loop are spread over as many compute units as they can be. */
static size_t usual_group(const device_program *p, const portion *part) {
    if (!p->device->gpu)
        return CPU_GROUP;
    /* A unit then holds fewer items, which leaves each more of its cache. */
    if (p->interface.gathers)
        return NARROWEST_GPU_GROUP;
    /* A warp at an edge is slow, and holds the places of its whole group. */
    if (p->interface.bundle_rows > 1)
        return GPU_GROUP / 2;
    int64_t group = GPU_GROUP, each = vm_slice_items(&part->box) / compute_units(p->device);
    while (p->interface.has_loops && group > NARROWEST_GPU_GROUP && 2 * group > each)
        group /= 2;
    return group;
}

static int64_t shortest_span(const opencl_interface *interface) {
    return interface->in_lockstep ? CPU_GROUP : interface->has_loops ? 1 : QUICK_SPAN;
}

static slicer start_slicer(const device_program *p, const vm_launch *launch, const portion *part) {
    const opencl_interface *interface = &p->interface;
    if (opencl_cooperates(launch->kernel))
        return slicer_start_flat(part, interface, launch->words, capacity_work_group(p, launch));
    if (p->variant & OPENCL_SERIAL)
        return slicer_start_serial(part, interface, compute_units(p->device) * SPANS_FOR_EACH_UNIT,
                                   shortest_span(interface));
    if (interface->in_teams)
        return slicer_start_teams(part, interface, p->variant & OPENCL_PTX ? GPU_GROUP : IR_TEAM);
    size_t usual = usual_group(p, part), largest = capacity_largest_group(p);
    return slicer_start(part, interface, largest < usual ? largest : usual,
                        p->device->widest_group);
}

kernel_status job_run(device_job *job) {
    device_program *p = job->program;
    device *d = p->device;
    runner r = {
        .job = job,
        .device = d,
        .interface = &p->interface,
        .slicer = start_slicer(p, job->launch, &job->part),
        .wave = compute_units(d) * (d->gpu ? GPU_OCCUPANCY : CPU_OCCUPANCY),
    };
    r.budget = r.wave;
    int64_t done_before = job->launch->done;
    kernel_status status = take_turn(&r, upload);
    while (!status && !is_finished(&r) && !job->report.trapped && vm_poll(job->launch)) {
        status = take_turn(&r, run_batch);
        job->launch->done = done_before + r.items_done;
    }
    if (!status)
        status = take_turn(&r, download);
    take_turn(&r, release);
    if (!status && r.items_done)
        p->has_run = true;
    return status;
}

const vm_site *job_trap_site(const device_job *job) {
    return job->report.trapped ? &job->program->interface.sites.at[job->report.trapped - 1] : NULL;
}

void job_deliver(const device_job *job) {
    vm_launch *launch = job->launch;
    const opencl_report *report = &job->report;
    if (report->trapped) {
        vm_trap trap = {.site = *job_trap_site(job),
                        .index = report->index,
                        .extent = report->extent,
                        .array = report->array};
        memcpy(trap.item, report->item, sizeof trap.item);
        launch->words[VM_WORD_PASS] = report->pass;
        vm_raise(launch, &trap);
    }
    for (uint32_t at = 0; at < report->printed;) {
        const vm_format *format = job->program->interface.sites.at[job->lines[at]].format;
        vm_print(launch, format, &job->lines[at + 1]);
        at += 1 + format->count;
    }
}
