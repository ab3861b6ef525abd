/* The driver API's device, memory, stream and event calls, each by way of the runtime's. */
#include "frontends/cuda/runtime/allocations.h"
#include "frontends/cuda/runtime/contexts.h"
#include "frontends/cuda/runtime/copies.h"
#include "frontends/cuda/runtime/errors.h"

#include <stdio.h>
#include <string.h>

static void *pointer_to(CUdeviceptr address) {
    return (void *)(uintptr_t)address; // NOLINT(performance-no-int-to-ptr)
}

/* ---- Errors ---- */

static CUresult give_words(CUresult error, const char **words, const char *known) {
    if (words)
        *words = cuda_describe((cudaError_t)error)->driver_name ? known : NULL;
    return words && *words ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGetErrorName(CUresult error, const char **name) {
    return give_words(error, name, cuda_describe((cudaError_t)error)->driver_name);
}

CUresult cuGetErrorString(CUresult error, const char **text) {
    return give_words(error, text, cudaGetErrorString((cudaError_t)error));
}

/* ---- The device ---- */

CUresult cuDriverGetVersion(int *version) {
    return (CUresult)CUDA_GIVE(version, CUDA_VERSION);
}

CUresult cuDeviceGetCount(int *count) {
    return CU_CALL(cudaGetDeviceCount(count));
}

CUresult cuDeviceGet(CUdevice *device, int ordinal) {
    return CU_CALL(ordinal ? cudaErrorInvalidDevice : cudaGetDevice(device));
}

static CUresult describe(cudaDeviceProp *properties, CUdevice device, bool is_valid) {
    return CU_CALL(is_valid ? cudaGetDeviceProperties(properties, device) : cudaErrorInvalidValue);
}

CUresult cuDeviceGetName(char *name, int size, CUdevice device) {
    cudaDeviceProp p = {0};
    bool is_valid = name && size > 0;
    CUresult result = describe(&p, device, is_valid);
    if (!result && is_valid)
        snprintf(name, (size_t)size, "%s", p.name);
    return result;
}

CUresult cuDeviceGetUuid(CUuuid *uuid, CUdevice device) {
    cudaDeviceProp p = {0};
    CUresult result = describe(&p, device, true);
    return result ? result : (CUresult)CUDA_GIVE(uuid, p.uuid);
}

CUresult cuDeviceTotalMem(size_t *size, CUdevice device) {
    cudaDeviceProp p = {0};
    CUresult result = describe(&p, device, true);
    return result ? result : (CUresult)CUDA_GIVE(size, p.totalGlobalMem);
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device) {
    return CU_CALL(cudaDeviceGetAttribute(value, (cudaDeviceAttr)attribute, device));
}

CUresult cuDeviceComputeCapability(int *major, int *minor, CUdevice device) {
    CUresult result =
        cuDeviceGetAttribute(major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device);
    return result
               ? result
               : cuDeviceGetAttribute(minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device);
}

CUresult cuDeviceCanAccessPeer(int *can, CUdevice device, CUdevice peer) {
    return CU_CALL(cudaDeviceCanAccessPeer(can, device, peer));
}

CUresult cuCtxGetDevice(CUdevice *device) {
    return CU_CONTEXT_CALL(cudaGetDevice(device));
}

CUresult cuCtxGetLimit(size_t *value, CUlimit limit) {
    return CU_CONTEXT_CALL(cudaDeviceGetLimit(value, (cudaLimit)limit));
}

CUresult cuCtxSetLimit(CUlimit limit, size_t value) {
    return CU_CONTEXT_CALL(cudaDeviceSetLimit((cudaLimit)limit, value));
}

CUresult cuCtxGetCacheConfig(CUfunc_cache *config) {
    cudaFuncCache preference = cudaFuncCachePreferNone;
    CUresult result = CU_CONTEXT_CALL(cudaDeviceGetCacheConfig(&preference));
    return result ? result : (CUresult)CUDA_GIVE(config, (CUfunc_cache)preference);
}

CUresult cuCtxSetCacheConfig(CUfunc_cache config) {
    return CU_CONTEXT_CALL(cudaDeviceSetCacheConfig((cudaFuncCache)config));
}

CUresult cuCtxGetStreamPriorityRange(int *least, int *greatest) {
    return CU_CONTEXT_CALL(cudaDeviceGetStreamPriorityRange(least, greatest));
}

CUresult cuCtxSynchronize(void) {
    return CU_CONTEXT_CALL(cudaDeviceSynchronize());
}

/* ---- Allocations. Unlike the runtime, the driver refuses empty ones ---- */

/* `call` allocates into `made`. */
#define ALLOCATE(pointer, is_valid, made, call)                                             \
    give_address(pointer,                                                                   \
                 CU_CONTEXT_CALL((pointer) && (is_valid) ? (call) : cudaErrorInvalidValue), \
                 &(made))

static CUresult give_address(CUdeviceptr *pointer, CUresult result, void *const *made) {
    return result ? result : (CUresult)CUDA_GIVE(pointer, (uintptr_t)*made);
}

CUresult cuMemGetInfo(size_t *available, size_t *total) {
    return CU_CONTEXT_CALL(cudaMemGetInfo(available, total));
}

CUresult cuMemAlloc(CUdeviceptr *pointer, size_t size) {
    void *made = NULL;
    return ALLOCATE(pointer, size, made, cudaMalloc(&made, size));
}

CUresult cuMemAllocPitch(CUdeviceptr *pointer, size_t *pitch, size_t width, size_t height,
                         unsigned element_size) {
    void *made = NULL;
    bool is_valid =
        width && height && (element_size == 4 || element_size == 8 || element_size == 16);
    return ALLOCATE(pointer, is_valid, made, cudaMallocPitch(&made, pitch, width, height));
}

CUresult cuMemAllocManaged(CUdeviceptr *pointer, size_t size, unsigned flags) {
    void *made = NULL;
    return ALLOCATE(pointer, size, made, cudaMallocManaged(&made, size, flags));
}

CUresult cuMemAllocAsync(CUdeviceptr *pointer, size_t size, CUstream stream) {
    void *made = NULL;
    return ALLOCATE(pointer, true, made, cudaMallocAsync(&made, size, stream));
}

CUresult cuMemHostGetDevicePointer(CUdeviceptr *device, void *host, unsigned flags) {
    void *made = NULL;
    return ALLOCATE(device, true, made, cudaHostGetDevicePointer(&made, host, flags));
}

CUresult cuMemFree(CUdeviceptr pointer) {
    return CU_CONTEXT_CALL(cudaFree(pointer_to(pointer)));
}

CUresult cuMemFreeAsync(CUdeviceptr pointer, CUstream stream) {
    return CU_CONTEXT_CALL(cudaFreeAsync(pointer_to(pointer), stream));
}

CUresult cuMemGetAddressRange(CUdeviceptr *base, size_t *size, CUdeviceptr pointer) {
    cuda_allocation a;
    CUresult result = CU_CONTEXT_CALL(cuda_ready());
    if (result)
        return result;
    if (!cuda_find_allocation(pointer_to(pointer), &a) || pointer_to(pointer) == a.base + a.size)
        return CUDA_ERROR_NOT_FOUND;
    if (base)
        *base = (uintptr_t)a.base;
    if (size)
        *size = a.size;
    return CUDA_SUCCESS;
}

CUresult cuMemAllocHost(void **pointer, size_t size) {
    return cuMemHostAlloc(pointer, size, 0);
}

CUresult cuMemHostAlloc(void **pointer, size_t size, unsigned flags) {
    return CU_CONTEXT_CALL(cudaHostAlloc(pointer, size, flags));
}

CUresult cuMemFreeHost(void *pointer) {
    return CU_CONTEXT_CALL(cudaFreeHost(pointer));
}

CUresult cuMemHostRegister(void *pointer, size_t size, unsigned flags) {
    return CU_CONTEXT_CALL(cudaHostRegister(pointer, size, flags));
}

CUresult cuMemHostUnregister(void *pointer) {
    return CU_CONTEXT_CALL(cudaHostUnregister(pointer));
}

CUresult cuMemHostGetFlags(unsigned *flags, void *host) {
    return CU_CONTEXT_CALL(cudaHostGetFlags(flags, host));
}

/* ---- Copies ---- */

static CUresult copy_bytes(void *to, const void *from, size_t size, cudaMemcpyKind kind,
                           cuda_order order) {
    return CU_CONTEXT_CALL(order.wait ? cudaMemcpy(to, from, size, kind)
                                      : cudaMemcpyAsync(to, from, size, kind, order.stream));
}

CUresult cuMemcpy(CUdeviceptr to, CUdeviceptr from, size_t size) {
    return copy_bytes(pointer_to(to), pointer_to(from), size, cudaMemcpyDefault, CUDA_AT_ONCE);
}

CUresult cuMemcpyHtoD(CUdeviceptr to, const void *from, size_t size) {
    return copy_bytes(pointer_to(to), from, size, cudaMemcpyHostToDevice, CUDA_AT_ONCE);
}

CUresult cuMemcpyDtoH(void *to, CUdeviceptr from, size_t size) {
    return copy_bytes(to, pointer_to(from), size, cudaMemcpyDeviceToHost, CUDA_AT_ONCE);
}

CUresult cuMemcpyDtoD(CUdeviceptr to, CUdeviceptr from, size_t size) {
    return copy_bytes(pointer_to(to), pointer_to(from), size, cudaMemcpyDeviceToDevice,
                      CUDA_AT_ONCE);
}

CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t size, CUstream stream) {
    return copy_bytes(pointer_to(to), pointer_to(from), size, cudaMemcpyDefault, CUDA_IN(stream));
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void *from, size_t size, CUstream stream) {
    return copy_bytes(pointer_to(to), from, size, cudaMemcpyHostToDevice, CUDA_IN(stream));
}

CUresult cuMemcpyDtoHAsync(void *to, CUdeviceptr from, size_t size, CUstream stream) {
    return copy_bytes(to, pointer_to(from), size, cudaMemcpyDeviceToHost, CUDA_IN(stream));
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, size_t size, CUstream stream) {
    return copy_bytes(pointer_to(to), pointer_to(from), size, cudaMemcpyDeviceToDevice,
                      CUDA_IN(stream));
}

static cudaError_t copy_rows(const CUDA_MEMCPY2D *c, cuda_order order) {
    if (!c || c->srcMemoryType == CU_MEMORYTYPE_ARRAY || c->dstMemoryType == CU_MEMORYTYPE_ARRAY)
        return cudaErrorInvalidValue;
    void *to = c->dstMemoryType == CU_MEMORYTYPE_HOST ? c->dstHost : pointer_to(c->dstDevice);
    void *from =
        c->srcMemoryType == CU_MEMORYTYPE_HOST ? (void *)c->srcHost : pointer_to(c->srcDevice);
    cudaMemcpy3DParms p = {
        .dstPtr = {.ptr = to, .pitch = c->dstPitch ? c->dstPitch : c->WidthInBytes},
        .dstPos = {c->dstXInBytes, c->dstY, 0},
        .srcPtr = {.ptr = from, .pitch = c->srcPitch ? c->srcPitch : c->WidthInBytes},
        .srcPos = {c->srcXInBytes, c->srcY, 0},
        .extent = {c->WidthInBytes, c->Height, 1},
        .kind = (c->srcMemoryType == CU_MEMORYTYPE_DEVICE ? cudaMemcpyDeviceToHost : 0) |
                (c->dstMemoryType == CU_MEMORYTYPE_DEVICE ? cudaMemcpyHostToDevice : 0)};
    return order.wait ? cudaMemcpy3D(&p) : cudaMemcpy3DAsync(&p, order.stream);
}

CUresult cuMemcpy2D(const CUDA_MEMCPY2D *copy) {
    return CU_CONTEXT_CALL(copy_rows(copy, CUDA_AT_ONCE));
}

CUresult cuMemcpy2DAsync(const CUDA_MEMCPY2D *copy, CUstream stream) {
    return CU_CONTEXT_CALL(copy_rows(copy, CUDA_IN(stream)));
}

/* ---- Fills ---- */

static CUresult set_rows(CUdeviceptr to, size_t pitch, kernel_type type, uint32_t value,
                         size_t width, size_t height, cuda_order order) {
    cudaPitchedPtr rows = {.ptr = pointer_to(to), .pitch = pitch};
    bool is_aligned = (to | pitch) % kernel_type_size(type) == 0;
    return CU_CONTEXT_CALL(CUDA_CALL(
        is_aligned ? cuda_fill(rows, type, value, make_cudaExtent(width, height, 1), order)
                   : cudaErrorInvalidValue));
}

static CUresult set(CUdeviceptr to, kernel_type type, uint32_t value, size_t count,
                    cuda_order order) {
    return set_rows(to, count * kernel_type_size(type), type, value, count, 1, order);
}

CUresult cuMemsetD8(CUdeviceptr to, unsigned char value, size_t count) {
    return set(to, KERNEL_U8, value, count, CUDA_AT_ONCE);
}

CUresult cuMemsetD16(CUdeviceptr to, unsigned short value, size_t count) {
    return set(to, KERNEL_U16, value, count, CUDA_AT_ONCE);
}

CUresult cuMemsetD32(CUdeviceptr to, unsigned value, size_t count) {
    return set(to, KERNEL_U32, value, count, CUDA_AT_ONCE);
}

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value, size_t count, CUstream stream) {
    return set(to, KERNEL_U8, value, count, CUDA_IN(stream));
}

CUresult cuMemsetD16Async(CUdeviceptr to, unsigned short value, size_t count, CUstream stream) {
    return set(to, KERNEL_U16, value, count, CUDA_IN(stream));
}

CUresult cuMemsetD32Async(CUdeviceptr to, unsigned value, size_t count, CUstream stream) {
    return set(to, KERNEL_U32, value, count, CUDA_IN(stream));
}

CUresult cuMemsetD2D8(CUdeviceptr to, size_t pitch, unsigned char value, size_t width,
                      size_t height) {
    return set_rows(to, pitch, KERNEL_U8, value, width, height, CUDA_AT_ONCE);
}

CUresult cuMemsetD2D16(CUdeviceptr to, size_t pitch, unsigned short value, size_t width,
                       size_t height) {
    return set_rows(to, pitch, KERNEL_U16, value, width, height, CUDA_AT_ONCE);
}

CUresult cuMemsetD2D32(CUdeviceptr to, size_t pitch, unsigned value, size_t width, size_t height) {
    return set_rows(to, pitch, KERNEL_U32, value, width, height, CUDA_AT_ONCE);
}

/* ---- Streams and events ---- */

CUresult cuStreamCreate(CUstream *stream, unsigned flags) {
    return CU_CONTEXT_CALL(cudaStreamCreateWithFlags(stream, flags));
}

CUresult cuStreamCreateWithPriority(CUstream *stream, unsigned flags, int priority) {
    return CU_CONTEXT_CALL(cudaStreamCreateWithPriority(stream, flags, priority));
}

CUresult cuStreamDestroy(CUstream stream) {
    return CU_CONTEXT_CALL(cudaStreamDestroy(stream));
}

CUresult cuStreamGetFlags(CUstream stream, unsigned *flags) {
    return CU_CONTEXT_CALL(cudaStreamGetFlags(stream, flags));
}

CUresult cuStreamGetPriority(CUstream stream, int *priority) {
    return CU_CONTEXT_CALL(cudaStreamGetPriority(stream, priority));
}

CUresult cuStreamQuery(CUstream stream) {
    return CU_CONTEXT_CALL(cudaStreamQuery(stream));
}

CUresult cuStreamSynchronize(CUstream stream) {
    return CU_CONTEXT_CALL(cudaStreamSynchronize(stream));
}

CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags) {
    return CU_CONTEXT_CALL(cudaStreamWaitEvent(stream, event, flags));
}

/* The two kinds of callback differ only in the name of an enum. */
CUresult cuStreamAddCallback(CUstream stream, CUstreamCallback callback, void *user,
                             unsigned flags) {
    cudaStreamCallback_t same = (cudaStreamCallback_t)(void (*)(void))callback;
    return CU_CONTEXT_CALL(cudaStreamAddCallback(stream, same, user, flags));
}

CUresult cuLaunchHostFunc(CUstream stream, CUhostFn function, void *user) {
    return CU_CONTEXT_CALL(cudaLaunchHostFunc(stream, function, user));
}

CUresult cuEventCreate(CUevent *event, unsigned flags) {
    return CU_CONTEXT_CALL(cudaEventCreateWithFlags(event, flags));
}

CUresult cuEventDestroy(CUevent event) {
    return CU_CONTEXT_CALL(cudaEventDestroy(event));
}

CUresult cuEventRecord(CUevent event, CUstream stream) {
    return CU_CONTEXT_CALL(cudaEventRecord(event, stream));
}

CUresult cuEventQuery(CUevent event) {
    return CU_CONTEXT_CALL(cudaEventQuery(event));
}

CUresult cuEventSynchronize(CUevent event) {
    return CU_CONTEXT_CALL(cudaEventSynchronize(event));
}

CUresult cuEventElapsedTime(float *milliseconds, CUevent start, CUevent end) {
    return CU_CONTEXT_CALL(cudaEventElapsedTime(milliseconds, start, end));
}
