// CUDA under another name, for a program that knows nothing of CUDA.
#include <stdio.h>

#if defined(WRONG) || __cplusplus != 201402L
#error "a flag was lost"
#endif

__device__ int total = 4;

// With no place to store in, it faults.
__global__ void add(int x, int *out) {
    *out = total += x;
}

extern "C" int add_on_device(int x, int bytes) {
    int *out;
    cudaMalloc(&out, bytes);
    add<<<1, 1>>>(x, out);
    cudaError_t error = cudaMemcpy(&x, out, bytes, cudaMemcpyDeviceToHost);
    cudaFree(out);
    if (error)
        fprintf(stderr, "%s\n", cudaGetErrorString(error));
    return error ? error : x;
}

__global__ void greet() {
    printf("late\n");
}

// The kernel is still queued when this returns.
extern "C" void greet_after(cudaHostFn_t pause) {
    cudaStream_t stream;
    cudaStreamCreate(&stream);
    cudaLaunchHostFunc(stream, pause, nullptr);
    greet<<<1, 1, 0, stream>>>();
}
