/* The calls that allocate, free and describe memory. */
#include "frontends/cuda/runtime/allocations.h"
#include "frontends/cuda/runtime/streams.h"

#include <sys/param.h>

/* ---- Allocating ---- */

static cudaError_t allocate(void **pointer, size_t size, cuda_reach reach, unsigned flags) {
    if (!pointer)
        return cudaErrorInvalidValue;
    cuda_allocation a = {.size = size, .reach = reach, .flags = flags};
    cudaError_t error = size ? cuda_allocate(&a) : cudaSuccess;
    *pointer = a.base;
    return error;
}

cudaError_t cudaMalloc(void **pointer, size_t size) {
    return CUDA_CALL(allocate(pointer, size, CUDA_REACH_DEVICE, 0));
}

cudaError_t cudaMallocAsync(void **pointer, size_t size, cudaStream_t stream) {
    return CUDA_STREAM_CALL(stream, allocate(pointer, size, CUDA_REACH_DEVICE, 0));
}

static cudaError_t allocate_rows(void **pointer, size_t *pitch, cudaExtent extent) {
    if (!pitch)
        return cudaErrorInvalidValue;
    size_t size;
    *pitch = roundup(extent.width, CUDA_ALIGNMENT);
    if (*pitch < extent.width || __builtin_mul_overflow(*pitch, extent.height, &size) ||
        __builtin_mul_overflow(size, extent.depth, &size))
        return cudaErrorMemoryAllocation;
    return allocate(pointer, size, CUDA_REACH_DEVICE, 0);
}

cudaError_t cudaMallocPitch(void **pointer, size_t *pitch, size_t width, size_t height) {
    return CUDA_CALL(allocate_rows(pointer, pitch, make_cudaExtent(width, height, 1)));
}

cudaError_t cudaMalloc3D(cudaPitchedPtr *pointer, cudaExtent extent) {
    if (!pointer)
        return cuda_note(cudaErrorInvalidValue);
    *pointer = make_cudaPitchedPtr(NULL, 0, extent.width, extent.height);
    return CUDA_CALL(allocate_rows(&pointer->ptr, &pointer->pitch, extent));
}

cudaError_t cudaMallocManaged(void **pointer, size_t size, unsigned flags) {
    bool is_valid = flags == cudaMemAttachGlobal || flags == cudaMemAttachHost;
    return CUDA_CALL(is_valid ? allocate(pointer, size, CUDA_REACH_MANAGED, 0)
                              : cudaErrorInvalidValue);
}

cudaError_t cudaMallocHost(void **pointer, size_t size) {
    return cudaHostAlloc(pointer, size, cudaHostAllocDefault);
}

cudaError_t cudaHostAlloc(void **pointer, size_t size, unsigned flags) {
    return CUDA_CALL(flags < 2 * cudaHostAllocWriteCombined
                         ? allocate(pointer, size, CUDA_REACH_PINNED, flags)
                         : cudaErrorInvalidValue);
}

cudaError_t cudaHostRegister(void *pointer, size_t size, unsigned flags) {
    cuda_allocation a = {pointer, size, CUDA_REACH_PINNED, CUDA_OWNER_REGISTRAR, flags, NULL};
    bool is_valid = pointer && size && size <= PTRDIFF_MAX && flags < 2 * cudaHostRegisterReadOnly;
    return CUDA_CALL(is_valid ? cuda_allocate(&a) : cudaErrorInvalidValue);
}

/* ---- Freeing ---- */

typedef struct freeing {
    cuda_job job;
    const void *base;
} freeing;

static kernel_status release(cuda_job *job) {
    cuda_release(((freeing *)job)->base);
    return KERNEL_OK;
}

static cudaError_t submit_release(const void *base, cudaStream_t stream, bool wait) {
    freeing f = {{.run = release, .size = sizeof f, .kind = CUDA_JOB_CHORE}, base};
    return cuda_submit(stream, &f.job, wait);
}

static cudaError_t free_memory(void *pointer, bool is_pinned, cudaStream_t stream, bool wait) {
    cuda_allocation a;
    if (!pointer)
        return cudaSuccess;
    if (!cuda_find_allocation(pointer, &a) || (a.reach == CUDA_REACH_PINNED) != is_pinned ||
        !cuda_disown(pointer, CUDA_OWNER_PROGRAM))
        return cudaErrorInvalidValue;
    return submit_release(pointer, stream, wait);
}

cudaError_t cudaFree(void *pointer) {
    return CUDA_CALL(free_memory(pointer, false, NULL, true));
}

cudaError_t cudaFreeAsync(void *pointer, cudaStream_t stream) {
    return CUDA_STREAM_CALL(stream, free_memory(pointer, false, stream, false));
}

cudaError_t cudaFreeHost(void *pointer) {
    return CUDA_CALL(free_memory(pointer, true, NULL, true));
}

cudaError_t cudaHostUnregister(void *pointer) {
    return CUDA_CALL(cuda_disown(pointer, CUDA_OWNER_REGISTRAR)
                         ? submit_release(pointer, NULL, true)
                         : cudaErrorHostMemoryNotRegistered);
}

/* ---- Describing ---- */

/* Whether the bytes, or at least the first, are all within one allocation of that reach. */
static bool is_within(const void *pointer, size_t size, cuda_reach reach, cuda_allocation *a) {
    return cuda_find_allocation(pointer, a) && a->reach == reach &&
           MAX(size, 1) <= (size_t)(a->base + a->size - (const char *)pointer);
}

cudaError_t cudaHostGetDevicePointer(void **device, void *host, unsigned flags) {
    cuda_allocation a;
    return CUDA_CALL(!flags && is_within(host, 1, CUDA_REACH_PINNED, &a) ? CUDA_GIVE(device, host)
                                                                         : cudaErrorInvalidValue);
}

cudaError_t cudaHostGetFlags(unsigned *flags, void *host) {
    cuda_allocation a;
    return CUDA_CALL(is_within(host, 1, CUDA_REACH_PINNED, &a) ? CUDA_GIVE(flags, a.flags)
                                                               : cudaErrorInvalidValue);
}

static cudaPointerAttributes attributes_of(void *pointer) {
    cuda_allocation a;
    if (is_within(pointer, 1, CUDA_REACH_DEVICE, &a))
        return (cudaPointerAttributes){cudaMemoryTypeDevice, 0, pointer, NULL};
    if (is_within(pointer, 1, CUDA_REACH_MANAGED, &a))
        return (cudaPointerAttributes){cudaMemoryTypeManaged, 0, pointer, pointer};
    if (is_within(pointer, 1, CUDA_REACH_PINNED, &a))
        return (cudaPointerAttributes){cudaMemoryTypeHost, 0, pointer, pointer};
    return (cudaPointerAttributes){cudaMemoryTypeUnregistered, cudaInvalidDeviceId, NULL, pointer};
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes *attributes, const void *pointer) {
    return CUDA_CALL(CUDA_GIVE(attributes, attributes_of((void *)pointer)));
}

/* ---- Hints about managed memory, which is always the host's: they are only checked ---- */

static cudaError_t check_hint(const void *pointer, size_t size, int device) {
    if (!is_within(pointer, size, CUDA_REACH_MANAGED, &(cuda_allocation){0}))
        return cudaErrorInvalidValue;
    return device == 0 || device == cudaCpuDeviceId ? cudaSuccess : cudaErrorInvalidDevice;
}

cudaError_t cudaMemPrefetchAsync(const void *pointer, size_t size, int device,
                                 cudaStream_t stream) {
    return CUDA_STREAM_CALL(stream, check_hint(pointer, size, device));
}

cudaError_t cudaMemAdvise(const void *pointer, size_t size, cudaMemoryAdvise advice, int device) {
    bool is_valid = advice >= cudaMemAdviseSetReadMostly && advice <= cudaMemAdviseUnsetAccessedBy;
    return CUDA_CALL(is_valid ? check_hint(pointer, size, device) : cudaErrorInvalidValue);
}

cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void *pointer, size_t size,
                                     unsigned flags) {
    if (flags != cudaMemAttachGlobal && flags != cudaMemAttachHost && flags != cudaMemAttachSingle)
        return cuda_note(cudaErrorInvalidValue);
    return cudaMemPrefetchAsync(pointer, size, 0, stream);
}
