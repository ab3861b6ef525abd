/* The driver API. The tests build on one another, from a process that has made no call. */
#include "tests/cuda/runtime/fixture.h"

#include "cuda.h"

#include <string.h>

static void calls_need_a_start_and_a_context(void) {
    CUdevice device = -1;
    CUdeviceptr pointer;
    char name[11];
    int warp = 0;
    const char *words;
    EXPECT_INT(cuDeviceGet(&device, 0), CUDA_ERROR_NOT_INITIALIZED);
    EXPECT_SUCCESS(cuInit(0) || cuDeviceGet(&device, 0) || cuDeviceGetName(name, sizeof name, 0));
    EXPECT_TEXT(name, "Kernelcast");
    EXPECT_SUCCESS(cuDeviceGetAttribute(&warp, CU_DEVICE_ATTRIBUTE_WARP_SIZE, device));
    EXPECT_INT(warp, 32);
    EXPECT_INT(cuDeviceGet(&device, 1), CUDA_ERROR_INVALID_DEVICE);
    EXPECT_INT(cuMemAlloc(&pointer, 4), CUDA_ERROR_INVALID_CONTEXT);
    EXPECT_SUCCESS(cuGetErrorName(CUDA_ERROR_INVALID_CONTEXT, &words));
    EXPECT_TEXT(words, "CUDA_ERROR_INVALID_CONTEXT");
    EXPECT_INT(cuGetErrorString((CUresult)12345, &words), CUDA_ERROR_INVALID_VALUE);
    EXPECT_SUCCESS(cudaPeekAtLastError());
}

static void contexts_stack_and_the_last_takes_the_memory(void) {
    CUcontext outer, inner = NULL, seen = NULL;
    CUdeviceptr pointer;
    unsigned flags = 0;
    EXPECT_SUCCESS(cuCtxCreate(&outer, 0, 0) || cuCtxCreate(&inner, CU_CTX_MAP_HOST, 0));
    EXPECT_SUCCESS(cuMemAlloc(&pointer, 4) || cuCtxGetFlags(&flags) || cuCtxPopCurrent(&seen));
    EXPECT(seen == inner && flags == CU_CTX_MAP_HOST);
    EXPECT_SUCCESS(cuCtxDestroy(inner) || cuCtxGetCurrent(&seen));
    EXPECT(seen == outer);
    EXPECT_INT(cuCtxPushCurrent(inner), CUDA_ERROR_INVALID_CONTEXT);
    EXPECT_SUCCESS(cuCtxDestroy(outer) || cuCtxGetCurrent(&seen));
    EXPECT(seen == NULL);
    EXPECT_SUCCESS(cuDevicePrimaryCtxRetain(&outer, 0) || cuCtxSetCurrent(outer));
    EXPECT_INT(cuMemFree(pointer), CUDA_ERROR_INVALID_VALUE);
    EXPECT_SUCCESS(cuCtxSetCurrent(NULL) || cuDevicePrimaryCtxRelease(0));
    EXPECT_INT(cuDevicePrimaryCtxRelease(0), CUDA_ERROR_INVALID_CONTEXT);
}

static void memory_passes_between_the_apis(void) {
    int *iota = device_iota(4), host[4];
    CUdeviceptr theirs = (uintptr_t)iota, ours, base;
    size_t size;
    EXPECT_INT(cuMemAlloc(&ours, 0), CUDA_ERROR_INVALID_VALUE);
    EXPECT_SUCCESS(cuMemAlloc(&ours, sizeof host) || cuMemsetD32(ours, 70000, 4));
    EXPECT_SUCCESS(cuMemcpyDtoD(ours, theirs + 12, 4) || cuMemsetD16(ours + 4, 0x102, 2));
    EXPECT_SUCCESS(cuMemcpyHtoD(ours + 8, &(int){9}, 4) || cuMemcpyDtoH(host, ours, sizeof host));
    EXPECT(memcmp(host, (int[]){3, 0x1020102, 9, 70000}, sizeof host) == 0);
    EXPECT_INT(cuMemsetD32(ours + 2, 0, 1), CUDA_ERROR_INVALID_VALUE);
    EXPECT_INT(cuMemsetD32(ours, 0, 5), CUDA_ERROR_INVALID_VALUE);
    EXPECT_SUCCESS(cuMemGetAddressRange(&base, &size, ours + 5));
    EXPECT(base == ours && size == sizeof host);

    CUDA_MEMCPY2D column = {.srcMemoryType = CU_MEMORYTYPE_DEVICE,
                            .srcDevice = theirs,
                            .srcXInBytes = 4,
                            .srcPitch = 8,
                            .dstMemoryType = CU_MEMORYTYPE_HOST,
                            .dstHost = host,
                            .WidthInBytes = 4,
                            .Height = 2};
    EXPECT_SUCCESS(cuMemcpy2D(&column));
    EXPECT(host[0] == 1 && host[1] == 3 && host[2] == 9);
    EXPECT_SUCCESS(cuMemFree(theirs) || cuMemFree(ours) || cudaGetLastError());
}

static void note_status(CUstream stream, CUresult status, void *user) {
    *(CUstream *)user = status ? NULL : stream;
}

static void streams_and_events_are_the_runtimes(void) {
    CUstream stream, seen = NULL;
    CUevent event = NULL;
    CUdeviceptr device;
    int *pinned = NULL;
    EXPECT_SUCCESS(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING) || cuEventCreate(&event, 0));
    EXPECT_SUCCESS(cuMemAlloc(&device, 4) || cuMemAllocHost((void **)&pinned, 4));
    gate_close(stream);
    EXPECT_SUCCESS(cuMemsetD32Async(device, 77, 1, stream));
    EXPECT_SUCCESS(cuMemcpyDtoHAsync(pinned, device, 4, stream));
    EXPECT_SUCCESS(cuStreamAddCallback(stream, note_status, (void *)&seen, 0));
    EXPECT_SUCCESS(cuEventRecord(event, stream));
    EXPECT_INT(cuEventQuery(event), CUDA_ERROR_NOT_READY);
    gate_open();
    EXPECT_SUCCESS(cudaEventSynchronize(event) || cuStreamQuery(stream));
    EXPECT(pinned && *pinned == 77 && seen == stream);
    EXPECT_SUCCESS(cuEventDestroy(event) || cuStreamDestroy(stream) || cuCtxSynchronize());
    EXPECT_INT(cuStreamSynchronize(stream), CUDA_ERROR_INVALID_HANDLE);
    EXPECT_SUCCESS(cuMemFree(device) || cuMemFreeHost(pinned));
}

TEST_MAIN(TEST(calls_need_a_start_and_a_context),
          TEST(contexts_stack_and_the_last_takes_the_memory), TEST(memory_passes_between_the_apis),
          TEST(streams_and_events_are_the_runtimes))
