/* out = a + b */
#include "bench/openmp.h"

void OPENMP(add)(const bench_problem *problem) {
    const float *restrict a = bench_array(problem, "a"), *restrict b = bench_array(problem, "b");
    float *restrict out = bench_array(problem, "out");
    int length = bench_size(problem, 0);
#pragma omp parallel for SIMD
    for (int i = 0; i < length; i++)
        out[i] = a[i] + b[i];
}
