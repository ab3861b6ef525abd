/* A sum, as a reduction. */
#include "bench/openmp.h"

void run(const float *restrict values, float *restrict total, int count) {
    float sum = 0;
#pragma omp parallel for SIMD reduction(+ : sum)
    for (int i = 0; i < count; i++)
        sum += values[i];
    *total += sum;
}
