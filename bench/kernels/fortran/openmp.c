/* A matrix in Fortran order, plus the outer product of two vectors. */
#include "bench/openmp.h"

void run(const float *restrict a, const float *restrict x, const float *restrict y,
         float *restrict out, int rows, int columns) {
#pragma omp parallel for
    for (int j = 0; j < columns; j++) {
        SIMD_LOOP
        for (int i = 0; i < rows; i++)
            out[j * rows + i] = a[j * rows + i] + x[i] * y[j];
    }
}
