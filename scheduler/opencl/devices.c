/* Finding devices, choosing one, and taking turns with it.
 *
 * Listing PoCL's devices starts its threads, and `auto` has no use for them. So devices are listed
 * in two stages, PoCL's last, and a device has the same number whether or not the second has run.
 */
#include "scheduler/opencl/devices.h"

#include "translator/opencl/emit.h"

#include <CL/cl_ext.h>
#include <stdio.h>
#include <string.h>

enum { REASON_SIZE = 400, FIRST_PTX_CAPABILITY = 7, AMPERE = 8, HOPPER = 9 };

typedef enum stage { UNLISTED, LISTED_WITHOUT_POCL, LISTED } stage;

/* Written under the guard. Storing `reached` publishes that stage's part, for good. */
static struct {
    _Atomic stage reached;
    char absence[LISTED + 1][REASON_SIZE]; /* what to say if a stage has found nothing */
    char failures[REASON_SIZE];
    _Atomic(device *) first;
    arena memory;
    cl_platform_id *platforms;
    cl_uint platform_count;
} census;

#define QUERY(d, name, place) \
    DRIVER_CALL(clGetDeviceInfo, (d)->id, name, sizeof(place), &(place), NULL)

/* The answer to a query whose length the driver decides, or NULL. */
static void *query_whole(const device *d, cl_device_info name) {
    size_t size;
    if (DRIVER_CALL(clGetDeviceInfo, d->id, name, 0, NULL, &size))
        return NULL;
    void *answer = arena_array(&census.memory, size + sizeof d->widest_group, 1);
    if (!answer)
        error_out_of_memory();
    return !answer || DRIVER_CALL(clGetDeviceInfo, d->id, name, size, answer, NULL) ? NULL : answer;
}

/* OpenCL 1.2's mem_fence need reach only the work-group, so on a GPU the wider ones take PTX. */
static kernel_status examine_vendor(device *d, const char *extensions) {
    enum { NVIDIA = 0x10de };
    cl_uint vendor, capability = 0;
    if (QUERY(d, CL_DEVICE_VENDOR_ID, vendor))
        return KERNEL_ERROR_UNIT;
    d->nvidia = vendor == NVIDIA;
    if (d->nvidia && strstr(extensions, "cl_nv_device_attribute_query") &&
        QUERY(d, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, capability))
        return KERNEL_ERROR_UNIT;
    d->takes_ptx = d->gpu && capability >= FIRST_PTX_CAPABILITY;
    d->tiles = !d->gpu || capability < AMPERE ? TILE_FOR_DEVICE
               : capability == HOPPER         ? TILE_FOR_WARPGROUPS
                                              : TILE_FOR_TENSOR_CORES;
    d->features |= d->gpu ? 0 : OPENCL_FENCES;
    return KERNEL_OK;
}

static kernel_status examine(device *d, bool is_pocl, const char *platform_name) {
    cl_device_type type;
    cl_device_fp_config f32;
    cl_bool available, compiles, little_endian, integrated;
    const char *name = query_whole(d, CL_DEVICE_NAME);
    const char *extensions = name ? query_whole(d, CL_DEVICE_EXTENSIONS) : NULL;
    const size_t *widest = extensions ? query_whole(d, CL_DEVICE_MAX_WORK_ITEM_SIZES) : NULL;
    if (!widest || QUERY(d, CL_DEVICE_TYPE, type) || QUERY(d, CL_DEVICE_SINGLE_FP_CONFIG, f32) ||
        QUERY(d, CL_DEVICE_AVAILABLE, available) ||
        QUERY(d, CL_DEVICE_COMPILER_AVAILABLE, compiles) ||
        QUERY(d, CL_DEVICE_ENDIAN_LITTLE, little_endian) ||
        QUERY(d, CL_DEVICE_HOST_UNIFIED_MEMORY, integrated) ||
        QUERY(d, CL_DEVICE_MAX_COMPUTE_UNITS, d->compute_units) ||
        QUERY(d, CL_DEVICE_GLOBAL_MEM_SIZE, d->total_bytes) ||
        QUERY(d, CL_DEVICE_MAX_MEM_ALLOC_SIZE, d->largest_buffer) ||
        QUERY(d, CL_DEVICE_LOCAL_MEM_SIZE, d->local_bytes) ||
        QUERY(d, CL_DEVICE_MAX_PARAMETER_SIZE, d->argument_bytes))
        return KERNEL_ERROR_UNIT;

    snprintf(d->name, sizeof d->name, "%.100s (%.80s)", name, platform_name);
    memcpy(d->widest_group, widest, sizeof d->widest_group);
    d->gpu = !is_pocl && type & CL_DEVICE_TYPE_GPU && !(type & CL_DEVICE_TYPE_CPU);
    d->model = name;
    d->kind = type & CL_DEVICE_TYPE_CPU ? "cpu" : type & CL_DEVICE_TYPE_GPU ? "gpu" : "accelerator";
    /* PoCL's loops over a work-group go wrong around barriers in branches and in loops. */
    d->serial = is_pocl && type & CL_DEVICE_TYPE_CPU;
    d->integrated = integrated;
    bool wide_atomics = strstr(extensions, "cl_khr_int64_base_atomics") &&
                        strstr(extensions, "cl_khr_int64_extended_atomics");
    d->features = (wide_atomics ? OPENCL_WIDE_ATOMICS : 0) |
                  (strstr(extensions, "cl_khr_fp64") ? OPENCL_FP64 : 0) |
                  (f32 & CL_FP_DENORM ? OPENCL_DENORMALS : 0) |
                  (f32 & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT ? OPENCL_ROUNDING : 0);
    d->unfit = !available                        ? "is not available"
               : !compiles                       ? "has no compiler"
               : !little_endian                  ? "is big-endian"
               : !(f32 & CL_FP_ROUND_TO_NEAREST) ? "does not round to nearest"
               : !(f32 & CL_FP_INF_NAN)          ? "has no infinities or NaNs"
                                                 : NULL;
    return examine_vendor(d, extensions);
}

static void append(device *d) {
    pthread_mutex_init(&d->turnstile, NULL);
    pthread_mutex_init(&d->lock, NULL);
    _Atomic(device *) *link = &census.first;
    for (; *link; link = &(*link)->next)
        d->number++;
    *link = d;
}

static kernel_status list_platform(cl_platform_id platform, stage now) {
    char name[1024], vendor[1024];
    if (DRIVER_CALL(clGetPlatformInfo, platform, CL_PLATFORM_NAME, sizeof name, name, NULL) ||
        DRIVER_CALL(clGetPlatformInfo, platform, CL_PLATFORM_VENDOR, sizeof vendor, vendor, NULL))
        return KERNEL_ERROR_UNIT;
    bool is_pocl = strcmp(vendor, "The pocl project") == 0; /* its users can change its name */
    if (is_pocl != (now == LISTED))
        return KERNEL_OK;

    cl_uint count = 0;
    cl_int code = driver.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, NULL, &count);
    if (code != CL_SUCCESS || count == 0)
        return driver_check("clGetDeviceIDs", code == CL_DEVICE_NOT_FOUND ? CL_SUCCESS : code);
    cl_device_id *ids = ARENA_NEW(&census.memory, cl_device_id, count);
    device *devices = ARENA_NEW(&census.memory, device, count);
    if (!ids || !devices)
        return error_out_of_memory();
    if (DRIVER_CALL(clGetDeviceIDs, platform, CL_DEVICE_TYPE_ALL, count, ids, NULL))
        return KERNEL_ERROR_UNIT;
    kernel_status status = KERNEL_OK;
    for (cl_uint i = 0; i < count; i++) {
        devices[i].platform = platform;
        devices[i].id = ids[i];
        if (examine(&devices[i], is_pocl, name))
            status = KERNEL_ERROR_UNIT;
        else
            append(&devices[i]);
    }
    return status;
}

static kernel_status find_platforms(void) {
    if (driver_load())
        return KERNEL_ERROR_UNIT;
    cl_uint count = 0;
    cl_int code = driver.clGetPlatformIDs(0, NULL, &count);
    if (code == CL_PLATFORM_NOT_FOUND_KHR || (code == CL_SUCCESS && count == 0))
        return error_set(KERNEL_ERROR_UNIT, "no OpenCL platform: the loader found no driver");
    if (driver_check("clGetPlatformIDs", code))
        return KERNEL_ERROR_UNIT;
    census.platforms = ARENA_NEW(&census.memory, cl_platform_id, count);
    if (!census.platforms)
        return error_out_of_memory();
    if (DRIVER_CALL(clGetPlatformIDs, count, census.platforms, NULL))
        return KERNEL_ERROR_UNIT;
    census.platform_count = count;
    return KERNEL_OK;
}

const char device_no_gpu[] = "no GPU among the OpenCL devices";

static void list_stage(stage now) {
    char *absence = census.absence[now];
    size_t size = sizeof census.absence[now];
    if (now == LISTED_WITHOUT_POCL && find_platforms()) {
        text_append(absence, size, "%s", kernel_last_error()->message);
        text_append(census.absence[LISTED], size, "%s", absence);
        census.reached = LISTED;
        return;
    }
    for (cl_uint i = 0; i < census.platform_count; i++)
        if (list_platform(census.platforms[i], now))
            text_append(census.failures, size, "; %s", kernel_last_error()->message);
    text_append(absence, size, "%s%s", now == LISTED ? "no OpenCL device" : device_no_gpu,
                census.failures);
    census.reached = now;
}

static kernel_status list_until(stage wanted) {
    if (census.reached >= wanted)
        return KERNEL_OK;
    if (driver_usable() || driver_guard())
        return KERNEL_ERROR_UNIT;
    while (census.reached < wanted)
        list_stage(census.reached + 1);
    driver_unguard();
    return KERNEL_OK;
}

static bool is_better(const device *a, const device *b) {
    if (a->gpu != b->gpu)
        return a->gpu;
    if (a->integrated != b->integrated)
        return b->integrated;
    return a->compute_units > b->compute_units;
}

static device *best(bool only_gpus) {
    device *chosen = NULL;
    for (device *d = census.first; d; d = d->next)
        if (!d->unfit && (d->gpu || !only_gpus) && (!chosen || is_better(d, chosen)))
            chosen = d;
    return chosen;
}

static device *numbered(int number) {
    device *d = census.first;
    while (d && d->number != number)
        d = d->next;
    return d;
}

static device *look_up(int wanted) {
    if (list_until(LISTED_WITHOUT_POCL))
        return NULL;
    device *d = wanted < 0 ? best(true) : numbered(wanted);
    if (d)
        return d;
    if (wanted == DEVICE_GPU) {
        error_set(KERNEL_ERROR_UNIT, "%s", census.absence[LISTED_WITHOUT_POCL]);
        return NULL;
    }
    if (list_until(LISTED))
        return NULL;
    d = wanted < 0 ? best(false) : numbered(wanted);
    if (d)
        return d;
    if (!census.first)
        error_set(KERNEL_ERROR_UNIT, "%s", census.absence[LISTED]);
    else if (wanted >= 0)
        error_set(KERNEL_ERROR_UNIT, "there is no OpenCL device %d; see `kernelcast devices`",
                  wanted);
    return wanted < 0 ? census.first : NULL;
}

bool device_gpu_is_open(void) {
    const device *d = best(true);
    return d && d->open;
}

const char *device_gpu_known_absent(void) {
    return census.reached >= LISTED_WITHOUT_POCL && !best(true)
               ? census.absence[LISTED_WITHOUT_POCL]
               : NULL;
}

device *device_find(int wanted) {
    device *d = look_up(wanted);
    if (!d || !d->unfit)
        return d;
    error_set(KERNEL_ERROR_UNIT, "%s %s", d->name, d->unfit);
    return NULL;
}

tile_target device_tile_target(const device *d) {
    return d->tiles;
}

int device_number(const device *d) {
    return d->number;
}

kernel_status device_describe(int wanted, kernel_unit_info *info) {
    const device *d = look_up(wanted);
    if (!d)
        return KERNEL_ERROR_UNIT;
    const char *problem = driver_usable() ? kernel_last_error()->message : d->unfit;
    *info = (kernel_unit_info){.available = !problem,
                               .gpu = d->gpu,
                               .total_memory = d->total_bytes,
                               .free_memory = device_free_bytes(d)};
    text_append(info->kind, sizeof info->kind, "%s", d->kind);
    text_append(info->name, sizeof info->name, "%s", d->model);
    snprintf(info->unit, sizeof info->unit, "opencl:%u", (uint16_t)d->number);
    text_append(info->description, sizeof info->description, "%s", d->name);
    if (problem)
        text_append(info->description, sizeof info->description, ": %s", problem);
    return KERNEL_OK;
}

kernel_status device_enter(device *d, bool guarded) {
    if (driver_usable())
        return KERNEL_ERROR_UNIT;
    pthread_mutex_lock(&d->turnstile);
    pthread_mutex_lock(&d->lock);
    pthread_mutex_unlock(&d->turnstile);
    d->guarded = guarded;
    if (!guarded || !driver_guard())
        return KERNEL_OK;
    pthread_mutex_unlock(&d->lock);
    return KERNEL_ERROR_UNIT;
}

void device_leave(device *d) {
    if (d->guarded)
        driver_unguard();
    pthread_mutex_unlock(&d->lock);
}

kernel_status device_open(device *d) {
    cl_int code = CL_SUCCESS;
    if (!d->context) {
        cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                              (cl_context_properties)d->platform, 0};
        d->context = driver.clCreateContext(properties, 1, &d->id, NULL, NULL, &code);
        if (driver_check("clCreateContext", code))
            return KERNEL_ERROR_UNIT;
    }
    if (!d->queue)
        d->queue = driver.clCreateCommandQueue(d->context, d->id, 0, &code);
    d->open = code == CL_SUCCESS;
    return driver_check("clCreateCommandQueue", code);
}

kernel_status device_enter_open(device *d) {
    if (device_enter(d, !d->open))
        return KERNEL_ERROR_UNIT;
    kernel_status status = device_open(d);
    if (status)
        device_leave(d);
    return status;
}
