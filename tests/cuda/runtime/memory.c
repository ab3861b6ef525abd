/* Allocations, copies, fills and queries, from plain C. */
#include "tests/cuda/runtime/fixture.h"

#include <string.h>

static void nothing_is_allocated_and_freed(void) {
    void *pointer = &pointer;
    EXPECT_SUCCESS(cudaMalloc(&pointer, 0));
    EXPECT(pointer == NULL);
    EXPECT_SUCCESS(cudaFree(pointer));
    EXPECT_SUCCESS(cudaMemcpy(NULL, NULL, 0, cudaMemcpyHostToDevice));
    EXPECT_SUCCESS(cudaMemset(NULL, 0, 0));
}

static void frees_are_checked(void) {
    int *device = device_iota(4), *pinned, own;
    EXPECT_INT((uintptr_t)device % 256, 0);
    EXPECT_SUCCESS(cudaMallocHost((void **)&pinned, 16));
    EXPECT_REFUSED(cudaFree(device + 1), cudaErrorInvalidValue);
    EXPECT_REFUSED(cudaFree(&own), cudaErrorInvalidValue);
    EXPECT_REFUSED(cudaFree(pinned), cudaErrorInvalidValue);
    EXPECT_REFUSED(cudaFreeHost(device), cudaErrorInvalidValue);
    EXPECT_SUCCESS(cudaFreeHost(pinned));
    EXPECT_SUCCESS(cudaFree(device));
    EXPECT_REFUSED(cudaFree(device), cudaErrorInvalidValue);
    EXPECT_REFUSED(cudaMemcpy(&own, device, 4, cudaMemcpyDeviceToHost), cudaErrorInvalidValue);
    EXPECT_REFUSED(cudaMalloc((void **)&device, SIZE_MAX), cudaErrorMemoryAllocation);
    EXPECT_REFUSED(cudaMalloc((void **)&device, (size_t)1 << 60), cudaErrorMemoryAllocation);
    EXPECT_REFUSED(cudaMalloc(NULL, 4), cudaErrorInvalidValue);
}

static void memset_sets_bytes(void) {
    int *device = device_iota(3);
    EXPECT_SUCCESS(cudaMemset(device + 1, 0x1ab, 3));
    EXPECT_INT(device_read(device), 0);
    EXPECT_INT(device_read(device + 1), 0x00ababab);
    EXPECT_REFUSED(cudaMemset(device + 2, 7, 5), cudaErrorInvalidValue);
    EXPECT_REFUSED(cudaMemset(&(int){0}, 7, 4), cudaErrorInvalidValue);
    EXPECT_INT(device_read(device + 2), 2);
    EXPECT_SUCCESS(cudaFree(device));
}

static void copies_take_offsets_and_stop_at_the_end(void) {
    int *a = device_iota(8), *b = device_iota(8), host[8], other[8];
    EXPECT_SUCCESS(cudaMemcpy(b + 1, a + 5, 3 * sizeof(int), cudaMemcpyDeviceToDevice));
    EXPECT_REFUSED(cudaMemcpy(b + 6, a, 3 * sizeof(int), cudaMemcpyDefault), cudaErrorInvalidValue);
    EXPECT_REFUSED(cudaMemcpy(host, a, 4, cudaMemcpyHostToDevice), cudaErrorInvalidValue);
    EXPECT_REFUSED(cudaMemcpy(b, a, SIZE_MAX, cudaMemcpyDefault), cudaErrorInvalidValue);
    EXPECT_REFUSED(cudaMemcpy(b, a, 4, (cudaMemcpyKind)5), cudaErrorInvalidMemcpyDirection);
    EXPECT_SUCCESS(cudaMemcpy(host, b, sizeof host, cudaMemcpyDefault));
    EXPECT_SUCCESS(cudaMemcpy(other, host, sizeof host, cudaMemcpyHostToHost));
    EXPECT(memcmp(other, (int[]){0, 5, 6, 7, 4, 5, 6, 7}, sizeof other) == 0);
    EXPECT_SUCCESS(cudaFree(a) || cudaFree(b));
}

static void rows_keep_their_pitch(void) {
    char *device, host[3][6] = {".....", ".....", "....."};
    size_t pitch;
    EXPECT_SUCCESS(cudaMallocPitch((void **)&device, &pitch, 5, 3));
    EXPECT(pitch >= 5 && pitch % 256 == 0);
    EXPECT_SUCCESS(cudaMemset2D(device, pitch, '-', 5, 3));
    EXPECT_SUCCESS(
        cudaMemcpy2D(device + pitch + 1, pitch, "abXcdX", 3, 2, 2, cudaMemcpyHostToDevice));
    EXPECT_SUCCESS(cudaMemcpy2DAsync(host, 6, device, pitch, 4, 3, cudaMemcpyDeviceToHost, NULL));
    EXPECT_TEXT(host[0], "----.");
    EXPECT_TEXT(host[1], "-ab-.");
    EXPECT_TEXT(host[2], "-cd-.");
    EXPECT_REFUSED(cudaMemcpy2D(host, 3, device, pitch, 4, 3, cudaMemcpyDefault),
                   cudaErrorInvalidPitchValue);
    EXPECT_REFUSED(cudaMemset2D(device, pitch, 0, 5, 4), cudaErrorInvalidValue);
    EXPECT_SUCCESS(cudaFree(device));
}

static void boxes_have_a_corner(void) {
    cudaPitchedPtr device;
    cudaExtent whole = make_cudaExtent(2, 2, 3);
    char host[13] = "";
    EXPECT_SUCCESS(cudaMalloc3D(&device, whole));
    EXPECT_SUCCESS(cudaMemset3D(device, '-', whole));
    cudaMemcpy3DParms in = {.srcPtr = make_cudaPitchedPtr("abcd", 1, 1, 2),
                            .dstPtr = device,
                            .dstPos = make_cudaPos(1, 0, 1),
                            .extent = make_cudaExtent(1, 2, 2),
                            .kind = cudaMemcpyHostToDevice};
    cudaMemcpy3DParms out = {.srcPtr = device,
                             .dstPtr = make_cudaPitchedPtr(host, 2, 2, 2),
                             .extent = whole,
                             .kind = cudaMemcpyDeviceToHost};
    EXPECT_SUCCESS(cudaMemcpy3D(&in) || cudaMemcpy3D(&out));
    EXPECT_TEXT(host, "-----a-b-c-d");
    in.dstPos.z = 2;
    EXPECT_REFUSED(cudaMemcpy3D(&in), cudaErrorInvalidValue);
    EXPECT_SUCCESS(cudaFree(device.ptr));
}

static cudaMemoryType type_of(const void *pointer) {
    cudaPointerAttributes attributes = {0};
    EXPECT_SUCCESS(cudaPointerGetAttributes(&attributes, pointer));
    return attributes.type;
}

static void pointers_know_their_kind(void) {
    int *device = device_iota(2), *managed, *pinned, *mapped, own[4] = {1, 2, 3, 4};
    unsigned flags = 0;
    EXPECT_SUCCESS(cudaMallocManaged((void **)&managed, 8, cudaMemAttachGlobal));
    EXPECT_SUCCESS(cudaHostAlloc((void **)&pinned, 8, cudaHostAllocMapped));
    EXPECT_INT(type_of(device + 1), cudaMemoryTypeDevice);
    EXPECT_INT(type_of(device + 2), cudaMemoryTypeUnregistered);
    EXPECT_INT(type_of(managed), cudaMemoryTypeManaged);
    EXPECT_INT(type_of(pinned), cudaMemoryTypeHost);
    EXPECT_SUCCESS(cudaHostGetDevicePointer((void **)&mapped, pinned + 1, 0));
    EXPECT_SUCCESS(cudaHostGetFlags(&flags, pinned));
    EXPECT(mapped == pinned + 1 && flags == cudaHostAllocMapped);
    EXPECT_SUCCESS(cudaMemPrefetchAsync(managed, 8, cudaCpuDeviceId, NULL));
    EXPECT_REFUSED(cudaMemAdvise(device, 8, cudaMemAdviseSetReadMostly, 0), cudaErrorInvalidValue);

    EXPECT_SUCCESS(cudaHostRegister(own, 8, 0));
    EXPECT_REFUSED(cudaHostRegister(own + 1, 8, 0), cudaErrorHostMemoryAlreadyRegistered);
    EXPECT_INT(type_of(own), cudaMemoryTypeHost);
    EXPECT_SUCCESS(cudaMemcpy(device, own + 2, 8, cudaMemcpyHostToDevice));
    EXPECT_INT(device_read(device), 3);
    EXPECT_REFUSED(cudaFreeHost(own), cudaErrorInvalidValue);
    EXPECT_SUCCESS(cudaHostUnregister(own));
    EXPECT_REFUSED(cudaHostUnregister(own), cudaErrorHostMemoryNotRegistered);
    EXPECT_SUCCESS(cudaFree(device) || cudaFree(managed) || cudaFreeHost(pinned));
}

static void there_is_one_device(void) {
    int count = 0, threads = 0, shared = 0;
    size_t available = 0, total = 0, limit = 0;
    cudaDeviceProp properties;
    EXPECT_SUCCESS(cudaGetDeviceCount(&count) || cudaSetDevice(0));
    EXPECT_INT(count, 1);
    EXPECT_REFUSED(cudaSetDevice(1), cudaErrorInvalidDevice);
    EXPECT_REFUSED(cudaGetDeviceProperties(&properties, -1), cudaErrorInvalidDevice);
    EXPECT_SUCCESS(cudaGetDeviceProperties(&properties, 0) || cudaMemGetInfo(&available, &total));
    EXPECT(properties.warpSize == 32 && properties.major == 8 &&
           properties.multiProcessorCount > 0);
    EXPECT(available > 0 && available <= total && total == properties.totalGlobalMem);
    EXPECT_SUCCESS(cudaDeviceGetAttribute(&threads, cudaDevAttrMaxBlockDimZ, 0));
    EXPECT_SUCCESS(cudaDeviceGetAttribute(&shared, cudaDevAttrMaxSharedMemoryPerBlock, 0));
    EXPECT(threads == 64 && shared == 49152);
    EXPECT_REFUSED(cudaDeviceGetAttribute(&shared, (cudaDeviceAttr)-1, 0), cudaErrorInvalidValue);
    EXPECT_SUCCESS(cudaDeviceSetLimit(cudaLimitStackSize, 4096));
    EXPECT_SUCCESS(cudaDeviceGetLimit(&limit, cudaLimitStackSize));
    EXPECT_INT((int64_t)limit, 4096);
}

static void the_last_error_outlasts_successes(void) {
    EXPECT_INT(cudaSetDevice(3), cudaErrorInvalidDevice);
    EXPECT_SUCCESS(cudaDeviceSynchronize());
    EXPECT_INT(cudaPeekAtLastError(), cudaErrorInvalidDevice);
    EXPECT_INT(cudaGetLastError(), cudaErrorInvalidDevice);
    EXPECT_SUCCESS(cudaPeekAtLastError());
    EXPECT_TEXT(cudaGetErrorName(cudaErrorInvalidDevice), "cudaErrorInvalidDevice");
    EXPECT_TEXT(cudaGetErrorString(cudaSuccess), "no error");
    EXPECT_TEXT(cudaGetErrorString((cudaError_t)12345), "unrecognized error code");
}

TEST_MAIN(TEST(nothing_is_allocated_and_freed), TEST(frees_are_checked), TEST(memset_sets_bytes),
          TEST(copies_take_offsets_and_stop_at_the_end), TEST(rows_keep_their_pitch),
          TEST(boxes_have_a_corner), TEST(pointers_know_their_kind), TEST(there_is_one_device),
          TEST(the_last_error_outlasts_successes))
