/* A dense matrix times a vector. */
#include "bench/openmp.h"

void run(const float *restrict a, const float *restrict x, float *restrict out, int columns,
         int rows) {
#pragma omp parallel for
    for (int i = 0; i < rows; i++) {
        float sum = 0;
        SIMD_REDUCTION(+ : sum)
        for (int j = 0; j < columns; j++)
            sum += a[i * columns + j] * x[j];
        out[i] = sum;
    }
}
