// The CUDA interface's kernels, in a library that can be opened and closed. Each function gives its
// failure, and aborts on a wrong result.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define TRY(call) (error = error ? error : (call))

static const char *describe(cudaError_t error) {
    return error ? cudaGetErrorString(error) : NULL;
}

__global__ void increment(int *a, int64_t count) {
    int64_t i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count)
        a[i]++;
}

extern "C" const char *launch(int64_t items) {
    int *a = NULL, last = 0;
    cudaError_t error = cudaMalloc(&a, items * sizeof *a);
    if (!error)
        increment<<<(items + 63) / 64, 64>>>(a, items);
    TRY(cudaGetLastError());
    TRY(cudaMemcpy(&last, a + items - 1, sizeof last, cudaMemcpyDeviceToHost));
    TRY(cudaFree(a));
    if (!error && last != 1)
        abort();
    return describe(error);
}

__global__ void keep_storing(int *flag) {
    for (;;)
        atomicExch(flag, 1);
}

extern "C" void spin(int32_t *started) {
    cudaHostRegister(started, sizeof *started, 0);
    keep_storing<<<1, 1>>>(started);
}

__device__ int factor = 2;

// It follows a pointer that is in memory, shares, and prints.
__global__ void reverse(int **indirect) {
    __shared__ int shared[64];
    int *a = *indirect;
    shared[threadIdx.x] = a[threadIdx.x] + threadIdx.x;
    __syncthreads();
    a[threadIdx.x] = factor * shared[63 - threadIdx.x];
    if (threadIdx.x == 0)
        printf("%s %d", "first", a[0]);
}

static void count_call(void *calls) {
    ++*(int *)calls;
}

static cudaError_t queue_work(cudaStream_t stream, cudaEvent_t event, int *calls, int *first) {
    enum { COUNT = 1 << 19 };
    int *a = NULL, **indirect = NULL;
    cudaError_t error = cudaMalloc(&a, COUNT * sizeof *a);
    TRY(cudaMallocManaged(&indirect, sizeof a));
    if (!error) {
        *indirect = a;
        increment<<<COUNT / 256, 256, 0, stream>>>(a, COUNT);
        reverse<<<1, 64, 0, stream>>>(indirect);
    }
    TRY(cudaGetLastError());
    TRY(cudaLaunchHostFunc(stream, count_call, calls));
    TRY(cudaEventRecord(event, stream));
    TRY(cudaMemcpyAsync(first, a, sizeof *first, cudaMemcpyDeviceToHost, stream));
    TRY(cudaFreeAsync(a, stream));
    TRY(cudaDeviceSynchronize());
    return error;
}

extern "C" const char *tour(void) {
    static char failure[1024];
    cudaStream_t stream = NULL;
    cudaEvent_t event = NULL;
    int calls = 0, first = 0;
    cudaError_t error = cudaStreamCreate(&stream);
    TRY(cudaEventCreate(&event));
    TRY(queue_work(stream, event, &calls, &first));
    if (!error && (calls != 1 || first != 128))
        abort();
    snprintf(failure, sizeof failure, "%s", error ? describe(error) : "");
    cudaDeviceReset();
    cudaEventDestroy(event);
    cudaStreamDestroy(stream);
    cudaGetLastError();
    return error ? failure : NULL;
}
