/* Times cublasSgemm beside a direct call of the CBLAS that it uses on the pool. */
#include "bench/clock.h"

#include "cublas_v2.h"
#include "cuda_runtime_api.h"

#include <cblas.h>
#include <math.h>
#include <stdio.h>

enum { MOST = 1024, ROUNDS = 40 };

static float host[3][MOST * MOST], *device[3];

/* The two take turns, and each keeps its best time. */
static int compare(cublasHandle_t handle, int n, int repeats) {
    const float one = 1, zero = 0;
    double ours = INFINITY, direct = INFINITY;
    int failed = 0;
    for (int round = 0; round < ROUNDS; round++) {
        double start = bench_seconds();
        for (int i = 0; i < repeats; i++)
            failed |= (int)cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, device[0],
                                       n, device[1], n, &zero, device[2], n);
        failed |= (int)cudaDeviceSynchronize();
        double middle = bench_seconds();
        for (int i = 0; i < repeats; i++)
            cblas_sgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, n, n, n, one, host[0], n,
                        host[1], n, zero, host[2], n);
        direct = fmin(direct, bench_seconds() - middle);
        ours = fmin(ours, middle - start);
    }
    printf("%4d: cublasSgemm %9.1f us, cblas_sgemm %9.1f us\n", n, 1e6 * ours / repeats,
           1e6 * direct / repeats);
    return failed;
}

int main(void) {
    cublasHandle_t handle;
    int failed = (int)cublasCreate(&handle);
    for (int m = 0; m < 3 && !failed; m++) {
        for (int i = 0; i < MOST * MOST; i++)
            host[m][i] = (float)((i + m) % 7);
        failed = cudaMalloc((void **)&device[m], sizeof host[m]) ||
                 cublasSetVector(MOST * MOST, sizeof(float), host[m], 1, device[m], 1);
    }
    if (!failed && !compare(handle, MOST, 1) && !compare(handle, 16, 1000) &&
        !cublasDestroy(handle))
        return 0;
    fprintf(stderr, "a call failed: %s\n", cudaGetErrorString(cudaGetLastError()));
    return 1;
}
