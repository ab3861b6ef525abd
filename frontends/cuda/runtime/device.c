/* Choosing, setting up and resetting the one device. Its settings are kept to be read back; none
 * has a counterpart on a unit. */
#include "cuda_profiler_api.h"
#include "frontends/cuda/runtime/allocations.h"
#include "frontends/cuda/runtime/images.h"
#include "frontends/cuda/runtime/queue.h"
#include "frontends/cuda/runtime/status.h"
#include "support/vector.h"

/* ---- Choosing ---- */

cudaError_t cudaDriverGetVersion(int *version) {
    return cudaRuntimeGetVersion(version);
}

cudaError_t cudaRuntimeGetVersion(int *version) {
    return cuda_note(CUDA_GIVE(version, CUDART_VERSION));
}

cudaError_t cudaGetDeviceCount(int *count) {
    cudaError_t error = cuda_usable(), given = CUDA_GIVE(count, !error);
    return cuda_note(error ? error : given);
}

cudaError_t cudaGetDevice(int *device) {
    return CUDA_QUERY(CUDA_GIVE(device, 0));
}

cudaError_t cudaSetDevice(int device) {
    return CUDA_QUERY(device ? cudaErrorInvalidDevice : cudaSuccess);
}

cudaError_t cudaChooseDevice(int *device, const cudaDeviceProp *wanted) {
    return CUDA_QUERY(wanted ? CUDA_GIVE(device, 0) : cudaErrorInvalidValue);
}

cudaError_t cudaDeviceCanAccessPeer(int *can, int device, int peer) {
    return CUDA_QUERY(device || peer ? cudaErrorInvalidDevice : CUDA_GIVE(can, 0));
}

/* A device is not its own peer, and there is no other. */
cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned flags) {
    (void)peer;
    return CUDA_CALL(flags ? cudaErrorInvalidValue : cudaErrorInvalidDevice);
}

cudaError_t cudaDeviceDisablePeerAccess(int peer) {
    return CUDA_CALL(peer ? cudaErrorInvalidDevice : cudaErrorPeerAccessNotEnabled);
}

/* ---- Settings ---- */

static struct {
    _Atomic unsigned flags;
    _Atomic cudaFuncCache cache;
    _Atomic size_t limits[cudaLimitMallocHeapSize + 1]; /* 0 until it is set */
} settings;

cudaError_t cudaGetDeviceFlags(unsigned *flags) {
    return CUDA_QUERY(CUDA_GIVE(flags, settings.flags | cudaDeviceMapHost));
}

cudaError_t cudaSetDeviceFlags(unsigned flags) {
    cudaError_t error = CUDA_QUERY(cuda_check(flags < 2 * cudaDeviceLmemResizeToMax));
    if (!error)
        settings.flags = flags;
    return error;
}

static size_t limit_now(cudaLimit limit) {
    static const size_t defaults[] = {[cudaLimitStackSize] = 1 << 10,
                                      [cudaLimitPrintfFifoSize] = 1 << 20,
                                      [cudaLimitMallocHeapSize] = 8 << 20};
    size_t value = settings.limits[limit];
    return value ? value : defaults[limit];
}

static bool is_kept(cudaLimit limit) {
    return (unsigned)limit < COUNT_OF(settings.limits);
}

cudaError_t cudaDeviceGetLimit(size_t *value, cudaLimit limit) {
    return CUDA_CALL(is_kept(limit) ? CUDA_GIVE(value, limit_now(limit))
                                    : cudaErrorUnsupportedLimit);
}

cudaError_t cudaDeviceSetLimit(cudaLimit limit, size_t value) {
    cudaError_t error = CUDA_CALL(is_kept(limit) ? cudaSuccess : cudaErrorUnsupportedLimit);
    if (!error)
        settings.limits[limit] = value;
    return error;
}

cudaError_t cudaDeviceGetCacheConfig(cudaFuncCache *config) {
    return CUDA_CALL(CUDA_GIVE(config, settings.cache));
}

cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache config) {
    cudaError_t error = CUDA_CALL(cuda_check((unsigned)config <= cudaFuncCachePreferEqual));
    if (!error)
        settings.cache = config;
    return error;
}

cudaError_t cudaDeviceGetSharedMemConfig(cudaSharedMemConfig *config) {
    return CUDA_CALL(CUDA_GIVE(config, cudaSharedMemBankSizeFourByte));
}

/* As on any GPU whose banks have one size. */
cudaError_t cudaDeviceSetSharedMemConfig(cudaSharedMemConfig config) {
    return CUDA_CALL(cuda_check((unsigned)config <= cudaSharedMemBankSizeEightByte));
}

cudaError_t cudaDeviceGetStreamPriorityRange(int *least, int *greatest) {
    if (least)
        *least = 0;
    if (greatest)
        *greatest = 0;
    return CUDA_CALL(cudaSuccess);
}

/* As in CUDA when no profiler is attached. */
cudaError_t cudaProfilerStart(void) {
    return CUDA_CALL(cudaSuccess);
}

cudaError_t cudaProfilerStop(void) {
    return CUDA_CALL(cudaSuccess);
}

/* ---- Resetting ---- */

static kernel_status reset(cuda_job *job) {
    (void)job;
    cuda_release_all();
    cuda_reset_images();
    cuda_clear_fault();
    settings.flags = 0;
    settings.cache = cudaFuncCachePreferNone;
    for (size_t i = 0; i < COUNT_OF(settings.limits); i++)
        settings.limits[i] = 0;
    return KERNEL_OK;
}

cudaError_t cudaDeviceReset(void) {
    cudaError_t error = cuda_usable();
    if (!error)
        cuda_enqueue(&(cuda_job){.run = reset, .kind = CUDA_JOB_CHORE}, CUDA_NOW);
    return cuda_last_error = error;
}

/* ---- Older names ---- */

cudaError_t cudaThreadGetLimit(size_t *value, cudaLimit limit) {
    return cudaDeviceGetLimit(value, limit);
}

cudaError_t cudaThreadSetLimit(cudaLimit limit, size_t value) {
    return cudaDeviceSetLimit(limit, value);
}

cudaError_t cudaThreadGetCacheConfig(cudaFuncCache *config) {
    return cudaDeviceGetCacheConfig(config);
}

cudaError_t cudaThreadSetCacheConfig(cudaFuncCache config) {
    return cudaDeviceSetCacheConfig(config);
}

cudaError_t cudaThreadSynchronize(void) {
    return cudaDeviceSynchronize();
}

cudaError_t cudaThreadExit(void) {
    return cudaDeviceReset();
}
