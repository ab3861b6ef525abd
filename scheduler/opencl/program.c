/* Building programs, and remembering both those that were built and those that never will be. A
 * cache is a list that only grows, under the guard, and that is read without a lock. */
#include "scheduler/opencl/program.h"

#include <stdlib.h>
#include <string.h>

/* The registers that NVIDIA has for a group, and the most that one item can take. */
enum { NVIDIA_REGISTERS = 1 << 16, NVIDIA_ITEM_REGISTERS = 256 };

/* Turns the last error into a refusal that outlasts this launch. */
static kernel_status refuse(device_program *p) {
    const char *reason = kernel_last_error()->message;
    p->refusal = arena_string(&p->interface.memory, reason, strlen(reason));
    return KERNEL_ERROR_UNIT;
}

static const char *feature_name(unsigned features) {
    return features & OPENCL_FP64           ? "f64"
           : features & OPENCL_DENORMALS    ? "f32 denormals"
           : features & OPENCL_ROUNDING     ? "correctly rounded f32 div and sqrt"
           : features & OPENCL_WIDE_ATOMICS ? "64-bit atomics"
                                            : "fences between groups";
}

static kernel_status check_fit(const device_program *p) {
    const device *d = p->device;
    unsigned missing = p->interface.needs & ~d->features;
    if (missing)
        return error_set(KERNEL_ERROR_UNIT, "the kernel needs %s, which %s lacks",
                         feature_name(missing), d->name);
    size_t bytes = p->interface.arguments.count * sizeof(uint64_t);
    if (bytes > d->argument_bytes)
        return error_set(KERNEL_ERROR_UNIT,
                         "the kernel's arrays need %zu bytes of arguments, and %s takes %zu", bytes,
                         d->name, d->argument_bytes);
    return KERNEL_OK;
}

/* Adds the start of the compiler's log to the last error, on one line. */
static void append_log(const device_program *p) {
    cl_device_id id = p->device->id;
    size_t size = 0;
    if (driver.clGetProgramBuildInfo(p->program, id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size))
        return;
    char *log = calloc(size + 1, 1);
    if (log &&
        !driver.clGetProgramBuildInfo(p->program, id, CL_PROGRAM_BUILD_LOG, size, log, NULL)) {
        for (char *c = log; (c = strpbrk(c, "\r\n"));)
            *c = ' ';
        error_set(KERNEL_ERROR_UNIT, "%s: %.200s", kernel_last_error()->message,
                  *log ? log : "the log is empty");
    }
    free(log);
}

static kernel_status compile(device_program *p, const char *source) {
    device *d = p->device;
    cl_int code;
    p->program = driver.clCreateProgramWithSource(d->context, 1, &source, NULL, &code);
    if (driver_check("clCreateProgramWithSource", code))
        return KERNEL_ERROR_UNIT;
    /* Without -w, some drivers count their warnings on standard error. */
    char options[128] = "-cl-std=CL1.2 -w";
    if (p->interface.needs & OPENCL_ROUNDING)
        text_append(options, sizeof options, " -cl-fp32-correctly-rounded-divide-sqrt");
    if (p->variant & OPENCL_LARGE_GROUPS)
        text_append(options, sizeof options, " -cl-nv-maxrregcount=%d",
                    NVIDIA_REGISTERS / VM_MAX_GROUP);
    code = driver.clBuildProgram(p->program, 1, &d->id, options, NULL, NULL);
    if (driver_check("clBuildProgram", code)) {
        append_log(p);
        bool may_pass = code == CL_OUT_OF_HOST_MEMORY || code == CL_OUT_OF_RESOURCES;
        return may_pass ? KERNEL_ERROR_UNIT : refuse(p);
    }
    p->kernel = driver.clCreateKernel(p->program, OPENCL_ENTRY, &code);
    if (driver_check("clCreateKernel", code))
        return KERNEL_ERROR_UNIT;
    return DRIVER_CALL(clGetKernelWorkGroupInfo, p->kernel, d->id, CL_KERNEL_WORK_GROUP_SIZE,
                       sizeof p->largest_group, &p->largest_group, NULL);
}

static kernel_status build(device_program *p, const vm_function *kernel) {
    char *source = opencl_emit(kernel, p->variant, &p->interface);
    if (!source)
        return kernel_last_error()->status == KERNEL_ERROR_UNIT ? refuse(p) : KERNEL_ERROR_MEMORY;
    kernel_status status = check_fit(p) ? refuse(p) : device_open(p->device);
    if (!status)
        status = compile(p, source);
    free(source);
    return status;
}

static void release(device_program *p) {
    if (p->kernel)
        DRIVER_RELEASE(clReleaseKernel, p->kernel);
    if (p->program)
        DRIVER_RELEASE(clReleaseProgram, p->program);
}

static void free_program(device_program *p) {
    arena_free(&p->interface.memory);
    free(p);
}

static device_program *add(device_cache *cache, device *d, const vm_function *kernel,
                           unsigned variant) {
    device_program *p = calloc(1, sizeof *p);
    if (!p) {
        error_out_of_memory();
        return NULL;
    }
    p->device = d;
    p->variant = variant;
    if (build(p, kernel)) {
        release(p);
        if (!p->refusal) {
            free_program(p);
            return NULL;
        }
    }
    p->next = cache->programs;
    cache->programs = p;
    return p;
}

static device_program *search(device_cache *cache, const device *d, unsigned variant) {
    device_program *p = cache->programs;
    while (p && (p->device != d || p->variant != variant))
        p = p->next;
    return p;
}

static device_program *find_or_add(device_cache *cache, device *d, const vm_function *kernel,
                                   unsigned variant) {
    device_program *p = search(cache, d, variant);
    if (!p && !device_enter(d, true)) {
        p = search(cache, d, variant); /* another thread may have built it meanwhile */
        if (!p)
            p = add(cache, d, kernel, variant);
        device_leave(d);
    }
    return p;
}

static unsigned portable_variant(const program_request *request) {
    const device *d = request->device;
    bool rounds_in_f64 = d->features & OPENCL_FP64 && !(d->features & OPENCL_ROUNDING);
    return request->variant | (rounds_in_f64 ? OPENCL_ROUND_IN_F64 : 0) |
           (d->serial && opencl_cooperates(request->kernel) ? OPENCL_SERIAL : 0);
}

static unsigned best_variant(const program_request *request) {
    bool large = opencl_cooperates(request->kernel) &&
                 vm_group_items(request->words) > NVIDIA_REGISTERS / NVIDIA_ITEM_REGISTERS;
    unsigned ptx = OPENCL_PTX | (large ? OPENCL_LARGE_GROUPS : 0);
    return portable_variant(request) | (request->device->takes_ptx ? ptx : 0);
}

bool program_is_settled(const program_request *request) {
    const device_program *first = search(request->cache, request->device, best_variant(request));
    return first &&
           (!first->refusal || search(request->cache, request->device, portable_variant(request)));
}

device_program *program_find(const program_request *request) {
    device_cache *cache = request->cache;
    device *d = request->device;
    device_program *first = find_or_add(cache, d, request->kernel, best_variant(request));
    if (!first || !first->refusal)
        return first;
    device_program *portable = find_or_add(cache, d, request->kernel, portable_variant(request));
    if (!portable)
        return NULL;
    if (!portable->refusal) {
        log_line("'%s' does without PTX: %s", request->kernel->name, first->refusal);
        return portable;
    }
    if (strcmp(first->refusal, portable->refusal) == 0)
        error_set(KERNEL_ERROR_UNIT, "%s", first->refusal);
    else
        error_set(KERNEL_ERROR_UNIT, "without PTX, %s; with it, %s", portable->refusal,
                  first->refusal);
    return NULL;
}

void device_cache_free(device_cache *cache) {
    for (device_program *p = atomic_exchange(&cache->programs, NULL), *next; p; p = next) {
        next = p->next;
        kernel_error error = *kernel_last_error(); /* freeing is not a failure, even in a child */
        if (!p->refusal && !device_enter(p->device, false)) {
            release(p);
            device_leave(p->device);
        }
        *error_current() = error;
        free_program(p);
    }
}
