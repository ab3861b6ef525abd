/* cuBLAS between two kernels of a stream, in a program that the compiler builds. */
#include <cublas_v2.h>

extern "C" {
#include "tests/harness.h"
}

__global__ void add_index(double *x) {
    x[threadIdx.x] += threadIdx.x;
}

static void routines_and_kernels_share_arrays(void) {
    const double two = 2;
    double *x = nullptr, sum = 0;
    cudaStream_t stream;
    cublasHandle_t handle;
    EXPECT(!cudaStreamCreate(&stream) && !cublasCreate(&handle) &&
           !cublasSetStream(handle, stream));
    EXPECT(!cudaMalloc(&x, 4 * sizeof *x) && !cudaMemsetAsync(x, 0, 4 * sizeof *x, stream));
    add_index<<<1, 4, 0, stream>>>(x);
    EXPECT(!cublasDscal(handle, 3, &two, x + 1, 1));
    add_index<<<1, 4, 0, stream>>>(x);
    EXPECT(!cublasDdot(handle, 4, x, 1, x, 1, &sum));
    EXPECT(sum == 3 * 3 + 6 * 6 + 9 * 9);
    EXPECT(!cublasDestroy(handle) && !cudaFree(x) && !cudaStreamDestroy(stream));
}

TEST_MAIN(TEST(routines_and_kernels_share_arrays))
