/* out = a + scale * b */
#include "bench/openmp.h"

void OPENMP(triad)(const bench_problem *problem) {
    const float *restrict a = bench_array(problem, "a"), *restrict b = bench_array(problem, "b");
    float *restrict out = bench_array(problem, "out");
    float scale = bench_find(problem, "scale")->real;
    int length = bench_size(problem, 0);
#pragma omp parallel for SIMD
    for (int i = 0; i < length; i++)
        out[i] = a[i] + scale * b[i];
}
