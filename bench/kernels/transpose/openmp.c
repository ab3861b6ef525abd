/* The transpose of a matrix. */
#include "bench/openmp.h"

void run(const float *restrict a, float *restrict out, int rows, int columns) {
#pragma omp parallel for
    for (int i = 0; i < rows; i++) {
        SIMD_LOOP
        for (int j = 0; j < columns; j++)
            out[i * columns + j] = a[j * rows + i];
    }
}
