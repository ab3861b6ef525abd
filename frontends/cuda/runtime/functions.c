/* The attributes of kernels, and their occupancy. */
#include "frontends/cuda/runtime/device.h"
#include "frontends/cuda/runtime/images.h"
#include "frontends/cuda/runtime/status.h"

#include <sys/param.h>

/* Evaluates `result` with `f` set to the kernel's function. */
#define FUNCTION_CALL(kernel, f, result) \
    (CUDA_CALL(cuda_find_function(kernel, &(f))) || !(f) ? cuda_last_error : cuda_note(result))

static cudaFuncAttributes attributes_of(const cuda_function *f) {
    return (cudaFuncAttributes){.sharedSizeBytes = f->static_shared,
                                .maxThreadsPerBlock = CUDA_BLOCK_THREADS,
                                .numRegs = CUDA_REGISTERS / CUDA_RESIDENT_THREADS,
                                .ptxVersion = 10 * CUDA_MAJOR,
                                .binaryVersion = 10 * CUDA_MAJOR,
                                .maxDynamicSharedSizeBytes = f->most_dynamic_shared,
                                .preferredShmemCarveout = cudaSharedmemCarveoutDefault};
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *attributes, const void *kernel) {
    cuda_function *f = NULL;
    return FUNCTION_CALL(kernel, f, CUDA_GIVE(attributes, attributes_of(f)));
}

static cudaError_t set_attribute(cuda_function *f, cudaFuncAttribute attribute, int value) {
    if (attribute == cudaFuncAttributePreferredSharedMemoryCarveout)
        return cuda_check(value >= cudaSharedmemCarveoutDefault &&
                          value <= cudaSharedmemCarveoutMaxShared);
    if (attribute != cudaFuncAttributeMaxDynamicSharedMemorySize || value < 0 ||
        (size_t)value + f->static_shared > CUDA_MOST_SHARED_BYTES)
        return cudaErrorInvalidValue;
    f->most_dynamic_shared = value;
    return cudaSuccess;
}

cudaError_t cudaFuncSetAttribute(const void *kernel, cudaFuncAttribute attribute, int value) {
    cuda_function *f = NULL;
    return FUNCTION_CALL(kernel, f, set_attribute(f, attribute, value));
}

/* These two are preferences, which a device is free to ignore. */
cudaError_t cudaFuncSetCacheConfig(const void *kernel, cudaFuncCache config) {
    cuda_function *f = NULL;
    return FUNCTION_CALL(kernel, f, cuda_check((unsigned)config <= cudaFuncCachePreferEqual));
}

cudaError_t cudaFuncSetSharedMemConfig(const void *kernel, cudaSharedMemConfig config) {
    cuda_function *f = NULL;
    return FUNCTION_CALL(kernel, f, cuda_check((unsigned)config <= cudaSharedMemBankSizeEightByte));
}

static int resident_blocks(const cuda_function *f, int threads, size_t shared) {
    if (threads > CUDA_BLOCK_THREADS || shared > CUDA_MOST_SHARED_BYTES)
        return 0;
    int by_threads = CUDA_RESIDENT_THREADS / roundup(threads, CUDA_WARP);
    int by_memory = (int)(CUDA_MOST_SHARED_BYTES / MAX(f->static_shared + shared, 1));
    return MIN(CUDA_RESIDENT_BLOCKS, MIN(by_threads, by_memory));
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *kernel,
                                                          int threads, size_t shared) {
    return cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, kernel, threads, shared,
                                                                  cudaOccupancyDefault);
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *blocks, const void *kernel,
                                                                   int threads, size_t shared,
                                                                   unsigned flags) {
    cuda_function *f = NULL;
    if (threads <= 0 || flags > cudaOccupancyDisableCachingOverride)
        return cuda_note(cudaErrorInvalidValue);
    return FUNCTION_CALL(kernel, f, CUDA_GIVE(blocks, resident_blocks(f, threads, shared)));
}
