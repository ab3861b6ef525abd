/* A sum, as a reduction. */
#include "bench/openmp.h"

void OPENMP(atomic_sum)(const bench_problem *problem) {
    const float *values = bench_array(problem, "values");
    float *total = bench_array(problem, "total"), sum = 0;
    int count = bench_size(problem, 0);
#pragma omp parallel for SIMD reduction(+ : sum)
    for (int i = 0; i < count; i++)
        sum += values[i];
    *total += sum;
}
