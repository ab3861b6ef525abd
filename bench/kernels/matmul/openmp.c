/* out = a b, with one iteration for each element. */
#include "bench/openmp.h"

void run(const float *restrict a, const float *restrict b, float *restrict out, int depth, int rows,
         int columns) {
#pragma omp parallel for
    for (int i = 0; i < rows; i++) {
        SIMD_LOOP
        for (int j = 0; j < columns; j++) {
            float sum = 0;
            for (int k = 0; k < depth; k++)
                sum += a[i * depth + k] * b[k * columns + j];
            out[i * columns + j] = sum;
        }
    }
}
