/* The column of the first greatest value in each row. */
#include "bench/openmp.h"

void run(const float *restrict scores, int32_t *restrict out, int columns, int rows) {
#pragma omp parallel for SIMD
    for (int i = 0; i < rows; i++) {
        int best = 0;
        float largest = scores[i * columns];
        for (int j = 1; j < columns; j++) {
            if (scores[i * columns + j] > largest) {
                largest = scores[i * columns + j];
                best = j;
            }
        }
        out[i] = best;
    }
}
