/* A sparse matrix in compressed rows, times the vector x. */
#include "bench/openmp.h"

void run(const int32_t *restrict starts, const int32_t *restrict columns,
         const float *restrict values, const float *restrict x, float *restrict out, int rows) {
#pragma omp parallel for SIMD
    for (int row = 0; row < rows; row++) {
        float sum = 0;
        for (int at = starts[row]; at < starts[row + 1]; at++)
            sum += values[at] * x[columns[at]];
        out[row] = sum;
    }
}
