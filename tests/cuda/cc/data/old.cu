// What nvcc lets pass, and the macros that it defines.
#include <omp.h>
#include <stdio.h>
#ifdef __CUDA_ARCH__
#include "device_only.h"
#elif !defined(__CUDACC__) || !defined(__NVCC__) || __CUDACC_VER_MAJOR__ != 12
#error "a macro is missing"
#endif
#define END "\n"

extern "C" int plain(void);
int device_count();

__global__ void probe(float x, float *out) {
#ifdef __CUDA_ARCH__
    out[0] = ARCHITECTURE;
#endif
    out[1] = x * x - 1;
}

int main() {
    register int threads = 0;
    char *label = "threads";
    dim3 grid = {threads + 1, 1, 1};
#pragma omp parallel num_threads(3) reduction(+ : threads)
    threads += omp_get_num_threads();

    if (threads * 0x10000000 >= 0)
        return 1;

    float out[2], *device;
    cudaMalloc((void **)&device, sizeof out);
    probe<<<grid, 1>>>(1 + 1.0f / 8192, device);
    cudaMemcpy(out, device, sizeof out, cudaMemcpyDeviceToHost);
    printf("%s %d, arch %g, %a, %d %d"END, label, threads, out[0], out[1], plain(), device_count());
}
