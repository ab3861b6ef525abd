/* Each row brought to mean 0 and variance 1, and then scaled and shifted. */
#include "bench/openmp.h"

void run(const float *restrict x, const float *restrict gain, const float *restrict bias,
         float *restrict out, int columns, int rows) {
#pragma omp parallel for
    for (int i = 0; i < rows; i++) {
        const float *row = x + i * columns;
        float mean = 0, variance = 0;
        SIMD_REDUCTION(+ : mean)
        for (int j = 0; j < columns; j++)
            mean += row[j];
        mean /= (float)columns;
        SIMD_REDUCTION(+ : variance)
        for (int j = 0; j < columns; j++)
            variance += (row[j] - mean) * (row[j] - mean);
        float scale = 1 / sqrtf(variance / (float)columns + 1e-5f);
        SIMD_LOOP
        for (int j = 0; j < columns; j++)
            out[i * columns + j] = (row[j] - mean) * scale * gain[j] + bias[j];
    }
}
