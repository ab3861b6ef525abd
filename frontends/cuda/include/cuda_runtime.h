/* All that a CUDA source may use without including anything. Plain C and C++ get the host's part.
 */
#ifndef __CUDA_RUNTIME_H__
#define __CUDA_RUNTIME_H__

#ifdef __CUDA__
#include "device/atomics.h"
#include "device/library.h"
#include "device/rounding.h"
#include "device/warps.h"

/* Programs count on having these. */
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#endif

#include "cuda_runtime_api.h"
#include "vector_functions.h"

#ifdef __cplusplus
extern "C++" {

/* ---- Pointers of any type ---- */

#define __KC_TYPED(call, parameters, ...)                       \
    template <class _Type> inline cudaError_t call parameters { \
        return call(__VA_ARGS__);                               \
    }

__KC_TYPED(cudaMalloc, (_Type * *pointer, size_t size), (void **)pointer, size)
__KC_TYPED(cudaMallocAsync, (_Type * *pointer, size_t size, cudaStream_t stream), (void **)pointer,
           size, stream)
__KC_TYPED(cudaMallocPitch, (_Type * *pointer, size_t *pitch, size_t width, size_t height),
           (void **)pointer, pitch, width, height)
__KC_TYPED(cudaMallocManaged, (_Type * *pointer, size_t size, unsigned flags = cudaMemAttachGlobal),
           (void **)pointer, size, flags)
__KC_TYPED(cudaHostAlloc, (_Type * *pointer, size_t size, unsigned flags), (void **)pointer, size,
           flags)
__KC_TYPED(cudaHostGetDevicePointer, (_Type * *device, void *host, unsigned flags), (void **)device,
           host, flags)

template <class _Type>
inline cudaError_t cudaMallocHost(_Type **pointer, size_t size, unsigned flags = 0) {
    return cudaHostAlloc((void **)pointer, size, flags);
}

inline cudaError_t cudaEventCreate(cudaEvent_t *event, unsigned flags) {
    return cudaEventCreateWithFlags(event, flags);
}

/* ---- Variables, by their own names ---- */

#define __KC_SYMBOL (const void *)__builtin_addressof(symbol)
__KC_TYPED(cudaGetSymbolAddress, (void **pointer, const _Type &symbol), pointer, __KC_SYMBOL)
__KC_TYPED(cudaGetSymbolSize, (size_t *size, const _Type &symbol), size, __KC_SYMBOL)
__KC_TYPED(cudaMemcpyToSymbol,
           (const _Type &symbol, const void *from, size_t size, size_t offset = 0,
            cudaMemcpyKind kind = cudaMemcpyHostToDevice),
           __KC_SYMBOL, from, size, offset, kind)
__KC_TYPED(cudaMemcpyFromSymbol,
           (void *to, const _Type &symbol, size_t size, size_t offset = 0,
            cudaMemcpyKind kind = cudaMemcpyDeviceToHost),
           to, __KC_SYMBOL, size, offset, kind)
__KC_TYPED(cudaMemcpyToSymbolAsync,
           (const _Type &symbol, const void *from, size_t size, size_t offset = 0,
            cudaMemcpyKind kind = cudaMemcpyHostToDevice, cudaStream_t stream = 0),
           __KC_SYMBOL, from, size, offset, kind, stream)
__KC_TYPED(cudaMemcpyFromSymbolAsync,
           (void *to, const _Type &symbol, size_t size, size_t offset = 0,
            cudaMemcpyKind kind = cudaMemcpyDeviceToHost, cudaStream_t stream = 0),
           to, __KC_SYMBOL, size, offset, kind, stream)
#undef __KC_SYMBOL

/* ---- Kernels, by their own names ---- */

__KC_TYPED(cudaLaunchKernel,
           (_Type * kernel, dim3 grid, dim3 block, void **arguments, size_t shared = 0,
            cudaStream_t stream = 0),
           (const void *)kernel, grid, block, arguments, shared, stream)
__KC_TYPED(cudaFuncGetAttributes, (cudaFuncAttributes * attributes, _Type *kernel), attributes,
           (const void *)kernel)
__KC_TYPED(cudaFuncSetAttribute, (_Type * kernel, cudaFuncAttribute attribute, int value),
           (const void *)kernel, attribute, value)
__KC_TYPED(cudaFuncSetCacheConfig, (_Type * kernel, cudaFuncCache config), (const void *)kernel,
           config)
__KC_TYPED(cudaFuncSetSharedMemConfig, (_Type * kernel, cudaSharedMemConfig config),
           (const void *)kernel, config)
__KC_TYPED(cudaOccupancyMaxActiveBlocksPerMultiprocessor,
           (int *blocks, _Type *kernel, int threads, size_t shared), blocks, (const void *)kernel,
           threads, shared)
__KC_TYPED(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags,
           (int *blocks, _Type *kernel, int threads, size_t shared, unsigned flags), blocks,
           (const void *)kernel, threads, shared, flags)
#undef __KC_TYPED

/* Tries the limit and each multiple of a warp below it, and keeps the largest block with which a
 * multiprocessor holds the most threads. */
template <class _Kernel, class _Bytes>
inline cudaError_t cudaOccupancyMaxPotentialBlockSizeVariableSMem(int *grid, int *block,
                                                                  _Kernel kernel, _Bytes shared_for,
                                                                  int limit = 0) {
    cudaFuncAttributes attributes;
    int processors = 0, most = 0;
    cudaError_t error =
        grid && block ? cudaFuncGetAttributes(&attributes, kernel) : cudaErrorInvalidValue;
    if (error || (error = cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, 0)))
        return error;
    if (limit <= 0 || limit > attributes.maxThreadsPerBlock)
        limit = attributes.maxThreadsPerBlock;
    *grid = *block = 0;
    for (int threads = limit; threads > 0 && !error; threads = (threads - 1) / 32 * 32) {
        int blocks = 0;
        error = cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, threads,
                                                              shared_for(threads));
        if (blocks * threads > most) {
            most = blocks * threads;
            *grid = blocks * processors;
            *block = threads;
        }
    }
    return error;
}

template <class _Kernel>
inline cudaError_t cudaOccupancyMaxPotentialBlockSize(int *grid, int *block, _Kernel kernel,
                                                      size_t shared = 0, int limit = 0) {
    return cudaOccupancyMaxPotentialBlockSizeVariableSMem(
        grid, block, kernel, [=](int) { return shared; }, limit);
}
}
#endif

#endif
