/* The distance from each row of a to each row of b. */
#include "bench/openmp.h"

void run(const float *restrict a, const float *restrict b, float *restrict out, int dimensions,
         int rows, int columns) {
#pragma omp parallel for
    for (int i = 0; i < rows; i++) {
        SIMD_LOOP
        for (int j = 0; j < columns; j++) {
            float sum = 0;
            for (int k = 0; k < dimensions; k++) {
                float apart = a[i * dimensions + k] - b[j * dimensions + k];
                sum += apart * apart;
            }
            out[i * columns + j] = sqrtf(sum);
        }
    }
}
