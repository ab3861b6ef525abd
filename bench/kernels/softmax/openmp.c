/* The softmax of each row. */
#include "bench/openmp.h"

void run(const float *restrict x, float *restrict out, int columns, int rows) {
#pragma omp parallel for
    for (int i = 0; i < rows; i++) {
        const float *row = x + i * columns;
        float *result = out + i * columns, largest = row[0], sum = 0;
        SIMD_REDUCTION(max : largest)
        for (int j = 1; j < columns; j++)
            largest = fmaxf(largest, row[j]);
        SIMD_REDUCTION(+ : sum)
        for (int j = 0; j < columns; j++) {
            result[j] = expf(row[j] - largest);
            sum += result[j];
        }
        SIMD_LOOP
        for (int j = 0; j < columns; j++)
            result[j] /= sum;
    }
}
