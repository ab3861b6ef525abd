/* A sparse matrix in compressed rows, times the vector x. */
#include "bench/openmp.h"

void OPENMP(csr)(const bench_problem *problem) {
    const int32_t *restrict starts = bench_array(problem, "starts");
    const int32_t *restrict columns = bench_array(problem, "columns");
    const float *restrict values = bench_array(problem, "values");
    const float *restrict x = bench_array(problem, "x");
    float *restrict out = bench_array(problem, "out");
    int rows = bench_size(problem, 0);
#pragma omp parallel for SIMD
    for (int row = 0; row < rows; row++) {
        float sum = 0;
        for (int at = starts[row]; at < starts[row + 1]; at++)
            sum += values[at] * x[columns[at]];
        out[row] = sum;
    }
}
