/* It needs cuBLAS and the runtime, and no C++. */
#include <cublas_v2.h>
#include <cuda_runtime.h>

int main(void) {
    const float numbers[] = {3, 4};
    float *x, square = 0;
    cublasHandle_t handle;
    return cublasCreate(&handle) || cudaMalloc((void **)&x, sizeof numbers) ||
           cublasSetVector(2, sizeof *x, numbers, 1, x, 1) ||
           cublasSdot(handle, 2, x, 1, x, 1, &square) || square != 25 || cudaFree(x) ||
           cublasDestroy(handle);
}
