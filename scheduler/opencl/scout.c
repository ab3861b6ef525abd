/* What "auto" needs of a GPU, done on a background thread: finding and timing it, and building for
 * it. That thread has the compiler's right, so fork and exit wait for a driver as they do for LLVM.
 * It runs no kernel, since a driver's own threads may fork to finish compiling one. */
#include "fallback/compiler.h"
#include "scheduler/opencl/buffers.h"
#include "scheduler/opencl/staging.h"
#include "scheduler/opencl/vendors.h"
#include "support/clock.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* Starting a driver can take a second, and exit waits for it. */
    WORTH_LOOKING = 250 * MILLISECOND,
    SAMPLE_BYTES = 8 << 20,
    SAMPLES = 3,
    LANES_PER_UNIT = 128,
};

/* Storing `over` publishes the rest, which then changes only in the child of a fork. */
static struct {
    _Atomic int64_t pleaded;
    atomic_bool over;
    device_costs costs;
    char absence[400];
} scout;

/* ---- Finding the GPU ---- */

/* The least time of one way, there or back. */
static kernel_status time_transfers(device *d, cl_mem buffer, char *data, size_t size,
                                    double *time) {
    *time = INFINITY;
    for (int i = 0; i < SAMPLES; i++) {
        int64_t start = clock_now();
        if (buffer_write(d, buffer, 0, data, size) || buffer_read(d, buffer, 0, data, size))
            return KERNEL_ERROR_UNIT;
        *time = fmin(*time, (double)(clock_now() - start) / 2);
    }
    return KERNEL_OK;
}

static kernel_status measure(device *d, char *data, size_t size, device_costs *costs) {
    if (device_enter_open(d))
        return KERNEL_ERROR_UNIT;
    cl_mem buffer = NULL;
    double latency = 0, whole = 0;
    bool failed = buffer_take(d, size, &buffer) || time_transfers(d, buffer, data, size, &whole) ||
                  time_transfers(d, buffer, data, 1, &latency);
    buffer_give(d, size, buffer);
    device_leave(d);
    *costs = (device_costs){.device = d,
                            .latency = latency,
                            .byte_time = fmax(whole - latency, 1) / (double)size,
                            .lanes = (double)d->compute_units * LANES_PER_UNIT,
                            .shares_memory = d->integrated};
    return failed ? KERNEL_ERROR_UNIT : KERNEL_OK;
}

static kernel_status find_gpu(device_costs *costs) {
    device *d = device_find(DEVICE_GPU);
    compiler_guard_process(); /* the drivers have registered destructors */
    if (!d || compiler_check_open())
        return KERNEL_ERROR_UNIT;
    size_t size = d->largest_buffer < SAMPLE_BYTES ? d->largest_buffer : SAMPLE_BYTES;
    char *data = calloc(size, 1);
    kernel_status status = data ? measure(d, data, size, costs) : error_out_of_memory();
    free(data);
    return status;
}

static void look(void *unused) {
    (void)unused;
    if (scout.over)
        return;
    driver_work_beside_host();
    if (find_gpu(&scout.costs))
        text_append(scout.absence, sizeof scout.absence, "%s", kernel_last_error()->message);
    if (*scout.absence)
        log_line("auto has no GPU: %s", scout.absence);
    else
        log_line("auto found %s, at %.0f us a transfer and %.0f MB/s", scout.costs.device->name,
                 scout.costs.latency / MICROSECOND, MICROSECOND / scout.costs.byte_time);
    scout.over = true;
}

static void lose_gpu_in_child(void) {
    if (device_scouted())
        text_append(scout.absence, sizeof scout.absence, "%s", driver_forked);
}

__attribute__((constructor)) static void watch_for_fork(void) {
    pthread_atfork(NULL, NULL, lose_gpu_in_child);
}

bool device_scout(double time) {
    int64_t more = (int64_t)fmin(time, WORTH_LOOKING);
    if (atomic_fetch_add(&scout.pleaded, more) + more < WORTH_LOOKING && !device_gpu_is_open())
        return false;
    compiler_try_in_background(look, NULL);
    return true;
}

const device_costs *device_scouted(void) {
    return scout.over && !*scout.absence ? &scout.costs : NULL;
}

const char *device_gpu_absence(void) {
    if (scout.over)
        return *scout.absence ? scout.absence : NULL;
    return vendors_are_only_pocl() ? device_no_gpu : device_gpu_known_absent();
}

/* ---- Building ---- */

typedef struct order {
    kernel_module *module;
    program_request request;
    uint64_t words[];
} order;

bool device_has_program(const device_request *request) {
    staging s = {0};
    program_request wanted;
    /* A launch that cannot be laid out has nothing to wait for: the device declines it at once. */
    bool has = staging_plan(&s, request, &wanted) || program_is_settled(&wanted);
    staging_free(&s);
    return has;
}

static void free_order(order *o) {
    kernel_module_free(o->module);
    free(o);
}

static void build(void *context) {
    order *o = context;
    driver_work_beside_host();
    int64_t start = clock_now();
    const char *name = o->request.kernel->name;
    if (program_find(&o->request))
        log_line("built '%s' for opencl:%d in %lld us", name, o->request.device->number,
                 (long long)(clock_now() - start) / MICROSECOND);
    else
        log_line("no program for '%s': %s", name, kernel_last_error()->message);
    free_order(o);
}

bool device_build_in_background(const device_request *request, kernel_module *module) {
    size_t size = request->launch->kernel->word_count * sizeof(uint64_t);
    order *o = malloc(sizeof *o + size);
    if (!o)
        return false;
    o->module = vm_module_retain(module);
    staging s = {0};
    bool planned = !staging_plan(&s, request, &o->request);
    if (planned)
        o->request.words = memcpy(o->words, s.words, size);
    staging_free(&s);
    if (planned && compiler_try_in_background(build, o))
        return true;
    free_order(o);
    return false;
}
