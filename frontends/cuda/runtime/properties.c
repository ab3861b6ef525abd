/* What the device says of itself. Its name and memory are the unit's. */
#include "frontends/cuda/runtime/device.h"
#include "frontends/cuda/runtime/job.h"
#include "frontends/cuda/runtime/status.h"
#include "support/vector.h"

#include <stdio.h>
#include <unistd.h>

static cudaError_t find_unit(kernel_unit_info *unit) {
    kernel_status status = kernel_find_unit(cuda_units(CUDA_REACH_DEVICE), unit);
    return status == KERNEL_ERROR_MEMORY ? cudaErrorMemoryAllocation
           : status                      ? cudaErrorNoDevice
                                         : cudaSuccess;
}

/* Programs divide by the rates and widths, so those are nominal and not zero. */
static cudaDeviceProp fixed_properties(void) {
    cudaDeviceProp p = {
        .uuid = {"Kernelcast"},
        .major = CUDA_MAJOR,
        .warpSize = CUDA_WARP,
        .maxThreadsPerBlock = CUDA_BLOCK_THREADS,
        .maxThreadsPerMultiProcessor = CUDA_RESIDENT_THREADS,
        .maxBlocksPerMultiProcessor = CUDA_RESIDENT_BLOCKS,
        .regsPerBlock = CUDA_REGISTERS,
        .regsPerMultiprocessor = CUDA_REGISTERS,
        .sharedMemPerBlock = CUDA_SHARED_BYTES,
        .sharedMemPerBlockOptin = CUDA_MOST_SHARED_BYTES,
        .sharedMemPerMultiprocessor = CUDA_MOST_SHARED_BYTES,
        .totalConstMem = 64 << 10,
        .memPitch = INT_MAX,
        .textureAlignment = 256,
        .texturePitchAlignment = 32,
        .clockRate = 1000000,
        .memoryClockRate = 1000000,
        .memoryBusWidth = 128,
        .l2CacheSize = 1 << 20,
        .singleToDoublePrecisionPerfRatio = 2,
        .deviceOverlap = 1,
        .asyncEngineCount = 1,
        .canMapHostMemory = 1,
        .unifiedAddressing = 1,
        .managedMemory = 1,
        .canUseHostPointerForRegisteredMem = 1,
        .hostRegisterSupported = 1,
        .memoryPoolsSupported = 1,
        .multiProcessorCount = (int)sysconf(_SC_NPROCESSORS_ONLN),
    };
    memcpy(p.maxThreadsDim, cuda_most_threads, sizeof p.maxThreadsDim);
    memcpy(p.maxGridSize, cuda_most_blocks, sizeof p.maxGridSize);
    return p;
}

static cudaError_t describe(cudaDeviceProp *properties, int device) {
    kernel_unit_info unit;
    cudaError_t error = !properties ? cudaErrorInvalidValue
                        : device    ? cudaErrorInvalidDevice
                                    : find_unit(&unit);
    if (error)
        return error;
    *properties = fixed_properties();
    snprintf(properties->name, sizeof properties->name, "Kernelcast on %s", unit.name);
    properties->totalGlobalMem = unit.total_memory;
    return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp *properties, int device) {
    return CUDA_QUERY(describe(properties, device));
}

static cudaError_t measure_memory(size_t *available, size_t *total) {
    kernel_unit_info unit;
    cudaError_t error = find_unit(&unit);
    if (!error && available)
        *available = unit.free_memory;
    if (!error && total)
        *total = unit.total_memory;
    return error;
}

cudaError_t cudaMemGetInfo(size_t *available, size_t *total) {
    return CUDA_CALL(measure_memory(available, total));
}

/* ---- Attributes are fields of the properties. The others are 0 ---- */

#define FIELD(attribute, field) \
    [cudaDevAttr##              \
        attribute] = {offsetof(cudaDeviceProp, field), sizeof(((cudaDeviceProp *)NULL)->field)}

static const struct {
    uint16_t offset, size;
} fields[] = {
    FIELD(MaxThreadsPerBlock, maxThreadsPerBlock),
    FIELD(MaxBlockDimX, maxThreadsDim[0]),
    FIELD(MaxBlockDimY, maxThreadsDim[1]),
    FIELD(MaxBlockDimZ, maxThreadsDim[2]),
    FIELD(MaxGridDimX, maxGridSize[0]),
    FIELD(MaxGridDimY, maxGridSize[1]),
    FIELD(MaxGridDimZ, maxGridSize[2]),
    FIELD(MaxSharedMemoryPerBlock, sharedMemPerBlock),
    FIELD(TotalConstantMemory, totalConstMem),
    FIELD(WarpSize, warpSize),
    FIELD(MaxPitch, memPitch),
    FIELD(MaxRegistersPerBlock, regsPerBlock),
    FIELD(ClockRate, clockRate),
    FIELD(TextureAlignment, textureAlignment),
    FIELD(GpuOverlap, deviceOverlap),
    FIELD(MultiProcessorCount, multiProcessorCount),
    FIELD(CanMapHostMemory, canMapHostMemory),
    FIELD(MemoryClockRate, memoryClockRate),
    FIELD(GlobalMemoryBusWidth, memoryBusWidth),
    FIELD(L2CacheSize, l2CacheSize),
    FIELD(MaxThreadsPerMultiProcessor, maxThreadsPerMultiProcessor),
    FIELD(AsyncEngineCount, asyncEngineCount),
    FIELD(UnifiedAddressing, unifiedAddressing),
    FIELD(TexturePitchAlignment, texturePitchAlignment),
    FIELD(ComputeCapabilityMajor, major),
    FIELD(MaxSharedMemoryPerMultiprocessor, sharedMemPerMultiprocessor),
    FIELD(MaxRegistersPerMultiprocessor, regsPerMultiprocessor),
    FIELD(ManagedMemory, managedMemory),
    FIELD(SingleToDoublePrecisionPerfRatio, singleToDoublePrecisionPerfRatio),
    FIELD(CanUseHostPointerForRegisteredMem, canUseHostPointerForRegisteredMem),
    FIELD(MaxSharedMemoryPerBlockOptin, sharedMemPerBlockOptin),
    FIELD(HostRegisterSupported, hostRegisterSupported),
    FIELD(MaxBlocksPerMultiprocessor, maxBlocksPerMultiProcessor),
    FIELD(MemoryPoolsSupported, memoryPoolsSupported),
};

static cudaError_t read_attribute(int *value, cudaDeviceAttr attribute, int device) {
    if (device)
        return cudaErrorInvalidDevice;
    if (!attribute || (unsigned)attribute >= COUNT_OF(fields))
        return cudaErrorInvalidValue;
    cudaDeviceProp properties = fixed_properties();
    uint64_t bits = 0;
    memcpy(&bits, (char *)&properties + fields[attribute].offset, fields[attribute].size);
    return CUDA_GIVE(value, (int)bits);
}

cudaError_t cudaDeviceGetAttribute(int *value, cudaDeviceAttr attribute, int device) {
    return CUDA_QUERY(read_attribute(value, attribute, device));
}
