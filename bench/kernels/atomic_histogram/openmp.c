/* A histogram of bytes, as a reduction: each thread counts in bins of its own. */
#include "bench/openmp.h"

void OPENMP(atomic_histogram)(const bench_problem *problem) {
    const uint8_t *restrict bytes = bench_array(problem, "bytes");
    int32_t *restrict bins = bench_array(problem, "bins");
    int count = bench_size(problem, 0);
#pragma omp parallel for reduction(+ : bins[ : 256])
    for (int i = 0; i < count; i++)
        bins[bytes[i]]++;
}
