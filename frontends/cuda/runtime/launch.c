/* Launching a kernel. The call turns the program's arguments into the values of the bindings, and
 * the job binds and runs those. */
#include "frontends/cuda/runtime/allocations.h"
#include "frontends/cuda/runtime/device.h"
#include "frontends/cuda/runtime/images.h"
#include "frontends/cuda/runtime/print.h"
#include "frontends/cuda/runtime/registration.h"
#include "frontends/cuda/runtime/status.h"
#include "vm/module.h"

#include <string.h>
#include <sys/param.h>

/* A scalar's bits, or an array's first address and its length. */
typedef struct value {
    union {
        uint64_t bits;
        float f32;
        double f64;
        char *address;
    };
    int64_t length;
} value;

typedef struct launch {
    cuda_job job;
    const cuda_function *function;
    kernel_range range;
    /* One for each binding, and then the bytes of the deposits, with which the job ends. */
    value values[VM_MAX_PARAMETERS + CUDA_ARGUMENT_BYTES / sizeof(value)];
} launch;

/* ---- The job ---- */

static kernel_status bind_scalar(kernel_instance *kernel, const kernel_parameter *p, value v) {
    unsigned spare = 64 - 8 * (unsigned)kernel_type_size(p->type);
    switch (p->type) {
    case KERNEL_BOOL: return kernel_bind_uint(kernel, p->name, v.bits & 1);
    case KERNEL_F32: return kernel_bind_float(kernel, p->name, v.f32);
    case KERNEL_F64: return kernel_bind_float(kernel, p->name, v.f64);
    case KERNEL_I8:
    case KERNEL_I16:
    case KERNEL_I32:
    case KERNEL_I64: return kernel_bind_int(kernel, p->name, (int64_t)(v.bits << spare) >> spare);
    default: return kernel_bind_uint(kernel, p->name, v.bits);
    }
}

static kernel_status bind(const cuda_function *f, uint32_t number, value v) {
    const kernel_parameter *p = &f->parameters[number];
    if (!p->rank)
        return bind_scalar(f->instance, p, v);
    if (p->local)
        return kernel_bind_local(f->instance, p->name, 1, &v.length);
    kernel_view view = kernel_view_1d(p->type, v.address, v.length);
    kernel_status status =
        f->bindings[number].kind == CUDA_BIND_TABLE ? cuda_gather(&view) : KERNEL_OK;
    return status ? status : kernel_bind_array(f->instance, p->name, view);
}

static kernel_status make_deposits(launch *l) {
    const cuda_function *f = l->function;
    char *bytes = (char *)&l->values[f->count];
    kernel_status status = KERNEL_OK;
    for (uint32_t i = 0; !status && i < f->deposit_count; bytes += f->deposits[i++].size) {
        cuda_deposit d = f->deposits[i];
        status = kernel_copy(kernel_view_1d(KERNEL_U8, f->variables[d.variable], d.size),
                             kernel_view_1d(KERNEL_U8, bytes, d.size));
    }
    return status;
}

static kernel_status run(cuda_job *job) {
    launch *l = (launch *)job;
    const cuda_function *f = l->function;
    kernel_status status = kernel_set_unit(f->instance, cuda_units(job->reach));
    for (uint32_t i = 0; !status && i < f->count; i++)
        status = bind(f, i, l->values[i]);
    kernel_set_print(f->instance, cuda_keep_record, NULL);
    if (status || make_deposits(l) || kernel_execute(f->instance, l->range))
        cuda_raise_fault(); /* now, since printing replaces the last error */
    cuda_print_records();
    return KERNEL_OK;
}

/* ---- The call ---- */

/* The elements of the pointer's allocation that lie a whole number from it, and its own index. */
static value elements_around(char *pointer, const cuda_binding *b, int64_t *index,
                             cuda_reach *reach) {
    cuda_allocation a;
    if (!cuda_find_allocation(pointer, &a) && !cuda_find_allocation_ahead(pointer, &a))
        return (value){0};
    *reach = MAX(*reach, a.reach);
    int64_t size = b->size;
    char *first = a.base + ((pointer - a.base) & (size - 1));
    *index = (pointer - first) / size;
    return (value){.address = first, .length = (a.base + a.size + b->slack - first) / size};
}

static value evaluate(launch *l, const cuda_binding *b, void **arguments, size_t shared) {
    value v = {0};
    if (b->kind <= CUDA_BIND_START && b->is_variable)
        v.address = l->function->variables[b->source];
    else if (b->kind <= CUDA_BIND_START)
        memcpy(&v.bits, (char *)arguments[b->source] + b->offset,
               b->kind == CUDA_BIND_VALUE ? b->size : sizeof v.address);
    int64_t index = 0;
    switch ((cuda_binding_kind)b->kind) {
    case CUDA_BIND_MEMORY: return elements_around(v.address, b, &index, &l->job.reach);
    case CUDA_BIND_START:
        elements_around(v.address, b, &index, &(cuda_reach){0});
        return (value){.bits = (uint64_t)index};
    case CUDA_BIND_SHARED: return (value){.length = (int64_t)((shared + b->slack) / b->size)};
    case CUDA_BIND_HEAP:
        l->job.reach = CUDA_REACH_ALL;
        return (value){.bits = CUDA_HEAP_START, .length = (INT64_C(1) << 56) / b->size};
    default: return v;
    }
}

static bool takes_arguments(const cuda_function *f) {
    for (uint32_t i = 0; i < f->count; i++)
        if (f->bindings[i].kind <= CUDA_BIND_START && !f->bindings[i].is_variable)
            return true;
    return f->deposit_count;
}

/* False past the device's limits. */
static bool make_range(dim3 grid, dim3 block, kernel_range *range) {
    const int64_t blocks[] = {grid.x, grid.y, grid.z}, threads[] = {block.x, block.y, block.z};
    *range = (kernel_range){.axes = 1};
    for (int a = 0; a < KERNEL_MAX_AXES; a++) {
        if (!blocks[a] || blocks[a] > cuda_most_blocks[a] || !threads[a] ||
            threads[a] > cuda_most_threads[a])
            return false;
        range->size[a] = blocks[a] * threads[a];
        range->group[a] = threads[a];
        range->axes = range->size[a] > 1 ? a + 1 : range->axes;
    }
    return threads[0] * threads[1] * threads[2] <= CUDA_BLOCK_THREADS;
}

static cudaError_t launch_kernel(const void *stub, dim3 grid, dim3 block, void **arguments,
                                 size_t shared, cudaStream_t stream) {
    cuda_function *f;
    cudaError_t error = cuda_find_function(stub, &f);
    if (error)
        return error;
    launch l; /* large, and so not zeroed */
    l.job = (cuda_job){.run = run, .size = offsetof(launch, values) + f->count * sizeof(value)};
    l.function = f;
    if (!make_range(grid, block, &l.range))
        return cudaErrorInvalidConfiguration;
    if (shared > (size_t)MAX(f->most_dynamic_shared, 0) || (!arguments && takes_arguments(f)))
        return cudaErrorInvalidValue;
    for (uint32_t i = 0; i < f->count; i++)
        l.values[i] = evaluate(&l, &f->bindings[i], arguments, shared);
    for (uint32_t i = 0; i < f->deposit_count; l.job.size += f->deposits[i++].size)
        memcpy((char *)&l + l.job.size, arguments[f->deposits[i].source], f->deposits[i].size);
    return cuda_submit(stream, &l.job, false);
}

cudaError_t cudaLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **arguments,
                             size_t shared, cudaStream_t stream) {
    return CUDA_CALL(launch_kernel(kernel, grid, block, arguments, shared, stream));
}

/* ---- <<<...>>> is a stack, since a kernel's arguments may launch others ---- */

typedef struct configuration {
    dim3 grid, block;
    size_t shared;
    cudaStream_t stream;
} configuration;

enum { DEEPEST = 16 };

/* A push whose arguments then throw is never popped, so the oldest are overwritten. */
static _Thread_local struct {
    configuration at[DEEPEST];
    size_t count;
} pushed;

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared, cudaStream_t stream) {
    pushed.at[pushed.count++ % DEEPEST] = (configuration){grid, block, shared, stream};
    return 0;
}

/* The stub goes on whatever this gives, so without a configuration it gets an empty grid. */
cudaError_t __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared,
                                       cudaStream_t *stream) {
    bool exists = pushed.count;
    configuration c = exists ? pushed.at[--pushed.count % DEEPEST] : (configuration){0};
    *grid = c.grid;
    *block = c.block;
    *shared = c.shared;
    *stream = c.stream;
    return exists ? cudaSuccess : cudaErrorMissingConfiguration;
}
