/* Building programs, and remembering both those that were built and those that never will be. A
 * cache is a list that only grows, under the guard, and that is read without a lock.
 *
 * A build takes a large part of a second. So each launch that no program suits gets one that
 * assumes less than those before it, and after a few, one that assumes nothing. */
#include "scheduler/opencl/program.h"

#include "scheduler/assumptions.h"
#include "scheduler/opencl/buffers.h"
#include "scheduler/opencl/repair.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* The registers that NVIDIA has for a group, and the most that one item can take. */
enum { NVIDIA_REGISTERS = 1 << 16, NVIDIA_ITEM_REGISTERS = 256 };

enum {
    /* The items from which a launch is heavy: */
    MANY_ITEMS = 1 << 18,
    MANY_COOPERATING_ITEMS = 1 << 13,
    MANY_LOOPING_ITEMS = 1 << 11,
    /* For heavy launches of one variant. Then there is one loose program, as for light ones. */
    MOST_TIGHT = 4,
};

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

static kernel_status run_compiler(device_program *p) {
    device *d = p->device;
    /* Without -w, some drivers count their warnings on standard error. */
    char options[128] = "-cl-std=CL1.2 -w";
    if (p->interface.needs & OPENCL_ROUNDING)
        text_append(options, sizeof options, " -cl-fp32-correctly-rounded-divide-sqrt");
    if (p->function->fast_math && d->gpu)
        text_append(options, sizeof options, " -cl-denorms-are-zero");
    if (p->variant & OPENCL_LARGE_GROUPS)
        text_append(options, sizeof options, " -cl-nv-maxrregcount=%d",
                    NVIDIA_REGISTERS / VM_MAX_GROUP);
    cl_int code = driver.clBuildProgram(p->program, 1, &d->id, options, NULL, NULL);
    if (driver_check("clBuildProgram", code)) {
        append_log(p);
        bool may_pass = code == CL_OUT_OF_HOST_MEMORY || code == CL_OUT_OF_RESOURCES;
        return may_pass ? KERNEL_ERROR_UNIT : refuse(p);
    }
    return KERNEL_OK;
}

static kernel_status rebuild_repaired(device_program *p, const char *ptx) {
    unsigned char *repaired = (unsigned char *)repair_ptx(ptx);
    if (!repaired)
        return error_out_of_memory();
    DRIVER_RELEASE(clReleaseProgram, p->program);
    cl_int code;
    size_t size = strlen((char *)repaired) + 1;
    p->program = driver.clCreateProgramWithBinary(p->device->context, 1, &p->device->id, &size,
                                                  (const unsigned char **)&repaired, NULL, &code);
    free(repaired);
    return driver_check("clCreateProgramWithBinary", code) ? KERNEL_ERROR_UNIT : run_compiler(p);
}

/* What NVIDIA's driver calls a program's binary is its PTX. */
static kernel_status repair(device_program *p) {
    size_t size;
    if (DRIVER_CALL(clGetProgramInfo, p->program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size,
                    NULL))
        return KERNEL_ERROR_UNIT;
    char *ptx = calloc(size + 1, 1);
    if (!ptx)
        return error_out_of_memory();
    kernel_status status = DRIVER_CALL(clGetProgramInfo, p->program, CL_PROGRAM_BINARIES,
                                       sizeof ptx, (void *)&ptx, NULL);
    if (!status && repair_is_needed(ptx))
        status = rebuild_repaired(p, ptx);
    free(ptx);
    return status;
}

static kernel_status compile(device_program *p, const char *source) {
    device *d = p->device;
    cl_int code;
    p->program = driver.clCreateProgramWithSource(d->context, 1, &source, NULL, &code);
    if (driver_check("clCreateProgramWithSource", code) || run_compiler(p) ||
        (d->nvidia && repair(p)))
        return kernel_last_error()->status;
    p->kernel = driver.clCreateKernel(p->program, OPENCL_ENTRY, &code);
    if (driver_check("clCreateKernel", code))
        return KERNEL_ERROR_UNIT;
    return DRIVER_CALL(clGetKernelWorkGroupInfo, p->kernel, d->id, CL_KERNEL_WORK_GROUP_SIZE,
                       sizeof p->largest_group, &p->largest_group, NULL);
}

static kernel_status build(device_program *p, const opencl_sample *sample) {
    char *source = opencl_emit(p->function, p->variant, sample, &p->interface);
    if (!source)
        return kernel_last_error()->status == KERNEL_ERROR_UNIT ? refuse(p) : KERNEL_ERROR_MEMORY;
    p->arguments =
        ARENA_NEW(&p->interface.memory, struct program_argument, p->interface.arguments.count);
    kernel_status status = !p->arguments  ? error_out_of_memory()
                           : check_fit(p) ? refuse(p)
                                          : device_open(p->device);
    if (!status)
        status = compile(p, source);
    free(source);
    return status;
}

static void release(device_program *p) {
    buffer_give(p->device, sizeof(opencl_report), p->clean_report);
    if (p->kernel)
        DRIVER_RELEASE(clReleaseKernel, p->kernel);
    if (p->program)
        DRIVER_RELEASE(clReleaseProgram, p->program);
}

static void free_program(device_program *p) {
    arena_free(&p->interface.memory);
    free(p);
}

/* ---- Choosing ---- */

static bool is_heavy(const program_request *request) {
    unsigned features = request->kernel->features;
    uint64_t many = features & VM_COOPERATES   ? MANY_COOPERATING_ITEMS
                    : features & VM_USES_LOOPS ? MANY_LOOPING_ITEMS
                                               : MANY_ITEMS;
    return vm_range_items(request->words) >= many;
}

static int length_class(uint64_t size) {
    return (size >= OPENCL_SHORT_AXIS) + (size >= OPENCL_LONG_AXIS);
}

/* A program that is merely right for a heavy launch could be slow. */
static bool is_quick_for(const device_program *p, const uint64_t *words) {
    if (p->fit != PROGRAM_TIGHT)
        return p->heavy;
    for (uint32_t w = VM_WORD_SIZE; w < VM_WORD_GROUP; w++)
        if (length_class(words[w]) != length_class(p->assumed.words[w]))
            return false;
    return assumptions_know_strides(p->function, &p->assumed, words);
}

static bool suits(const device_program *p, const program_request *request) {
    return (!is_heavy(request) || is_quick_for(p, request->words)) &&
           assumptions_hold(p->function, &p->assumed, request->words) &&
           ir_premise_holds(p->interface.premise, request->words);
}

/* Of those that suit, the oldest with the closest fit. A refusal is for all other launches. */
static device_program *search(const program_request *request, unsigned variant) {
    device_program *best = NULL, *refused = NULL;
    for (device_program *p = request->cache->programs; p; p = p->next) {
        if (p->device != request->device || p->variant != variant)
            continue;
        if (p->refusal)
            refused = p;
        else if ((!best || p->fit >= best->fit) && suits(p, request))
            best = p;
    }
    return best ? best : refused;
}

/* A compiler that knows where a local array lies knows how it is aligned, and reads more at once.
 */
static void assume_much(const vm_function *kernel, const precedents *earlier, const uint64_t *words,
                        uint64_t *fixed) {
    assumptions_choose(kernel, earlier, words, fixed);
    for (uint32_t i = 0; i < kernel->parameter_count && earlier->count == 0; i++)
        if (opencl_is_accessed(&kernel->variables.at[i], KERNEL_LOCAL))
            fixed[kernel->variables.at[i].word] = UINT64_MAX;
}

/* Decides what a new program assumes, and builds it. */
static kernel_status fit_and_build(device_program *p, const program_request *request) {
    uint32_t count = p->function->word_count;
    uint64_t *words = ARENA_NEW(&p->interface.memory, uint64_t, count);
    uint64_t *fixed = ARENA_NEW(&p->interface.memory, uint64_t, count);
    if (!words || !fixed)
        return error_out_of_memory();
    p->assumed = (ir_assumptions){.fixed = fixed,
                                  .words = memcpy(words, request->words, count * sizeof *words)};
    precedents earlier = {0};
    for (const device_program *q = request->cache->programs; q; q = q->next)
        if (q->device == p->device && q->variant == p->variant && q->heavy == p->heavy &&
            earlier.count < MOST_PRECEDENTS)
            earlier.words[earlier.count++] = q->assumed.words;

    int loose = earlier.count - (p->heavy ? MOST_TIGHT : 0);
    p->fit = loose < 0 ? PROGRAM_TIGHT : loose == 0 ? PROGRAM_LOOSE : PROGRAM_GENERAL;
    if (p->fit == PROGRAM_GENERAL)
        return build(p, NULL);
    if (p->fit == PROGRAM_TIGHT)
        assume_much(p->function, &earlier, words, fixed);
    else
        assumptions_choose_few(p->function, &earlier, words, fixed);
    return build(p, &(opencl_sample){words, fixed, .guards = p->heavy && earlier.count == 0,
                                     .heavy = p->fit == PROGRAM_TIGHT});
}

static device_program *add(const program_request *request, unsigned variant) {
    device_program *p = calloc(1, sizeof *p);
    if (!p) {
        error_out_of_memory();
        return NULL;
    }
    p->device = request->device;
    p->function = request->kernel;
    p->variant = variant;
    p->heavy = is_heavy(request);
    if (fit_and_build(p, request)) {
        release(p);
        if (!p->refusal) {
            free_program(p);
            return NULL;
        }
    }
    p->next = request->cache->programs;
    request->cache->programs = p;
    return p;
}

static device_program *find_or_add(const program_request *request, unsigned variant) {
    device_program *p = search(request, variant);
    if (!p && !device_enter(request->device, true)) {
        p = search(request, variant); /* another thread may have built it meanwhile */
        if (!p)
            p = add(request, variant);
        device_leave(request->device);
    }
    return p;
}

static unsigned portable_variant(const program_request *request) {
    const device *d = request->device;
    bool rounds_in_f64 = d->features & OPENCL_FP64 && !(d->features & OPENCL_ROUNDING);
    return request->variant | (rounds_in_f64 ? OPENCL_ROUND_IN_F64 : 0) |
           (d->serial ? OPENCL_SERIAL : 0) | (d->gpu ? OPENCL_GPU : 0);
}

/* For a block that may not fit beside what the source and the driver add, which is under a KiB and
 * the room for an exchange; or that must be aligned for warpgroups. Near sizes share a program. */
static unsigned declared_kib(const program_request *request, bool hopper) {
    enum { KIB = 1024, STEP = 4 };
    size_t added = KIB + vm_group_items(request->words) * sizeof(uint64_t);
    if (!hopper && request->local_bytes + added <= request->device->local_bytes)
        return 0;
    return (unsigned)howmany(request->local_bytes, (size_t)STEP * KIB) * STEP;
}

static unsigned best_variant(const program_request *request) {
    bool large = opencl_cooperates(request->kernel) &&
                 vm_group_items(request->words) > NVIDIA_REGISTERS / NVIDIA_ITEM_REGISTERS;
    bool hopper =
        request->kernel->block_items && device_tile_target(request->device) == TILE_FOR_WARPGROUPS;
    unsigned ptx = OPENCL_PTX | (large ? OPENCL_LARGE_GROUPS : 0) | (hopper ? OPENCL_HOPPER : 0);
    ptx |= declared_kib(request, hopper) * OPENCL_DECLARED_KIB;
    return portable_variant(request) | (request->device->takes_ptx ? ptx : 0);
}

bool program_is_settled(const program_request *request) {
    const device_program *first = search(request, best_variant(request));
    return first && (!first->refusal || search(request, portable_variant(request)));
}

device_program *program_find(const program_request *request) {
    device_program *first = find_or_add(request, best_variant(request));
    if (!first || !first->refusal)
        return first;
    device_program *portable = find_or_add(request, portable_variant(request));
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

bool program_overwrites(const device_program *p, const uint64_t *words, uint32_t parameter) {
    return ir_fills_whole(&p->interface.fills, p->function, words, parameter);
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
