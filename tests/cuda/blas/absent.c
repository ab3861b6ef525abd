/* cuBLAS on a unit whose library is missing. */
#include "tests/cuda/blas/operands.h"

#include <stdlib.h>

static void a_call_fails(void) {
    cublasHandle_t handle = NULL;
    float *x = NULL, result = 5;
    EXPECT_SUCCESS(cublasCreate(&handle) || cudaMalloc((void **)&x, sizeof *x));
    EXPECT_INT(cublasSdot(handle, 1, x, 1, x, 1, &result), CUBLAS_STATUS_EXECUTION_FAILED);
    EXPECT(result == 5);
    EXPECT_CONTAINS(cudaGetErrorString(cudaDeviceSynchronize()), getenv("ADVICE"));
    EXPECT_SUCCESS(cublasDestroy(handle));
}

TEST_MAIN(TEST(a_call_fails))
