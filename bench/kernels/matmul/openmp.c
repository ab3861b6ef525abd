/* out = a b, with one iteration for each element. */
#include "bench/openmp.h"

void OPENMP(matmul)(const bench_problem *problem) {
    const float *restrict a = bench_array(problem, "a"), *restrict b = bench_array(problem, "b");
    float *restrict out = bench_array(problem, "out");
    int depth = bench_find(problem, "depth")->integer;
    int columns = bench_size(problem, 0), rows = bench_size(problem, 1);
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
