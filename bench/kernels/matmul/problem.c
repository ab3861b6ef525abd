/* A matrix product with one work-item for each element. */
#include "bench/problem.h"

#include <math.h>

enum { SIDE = 512 };

static void set_up(bench_problem *problem) {
    const float *a = bench_random_input(problem, "a", SIDE, SIDE, -1, 1);
    const float *b = bench_random_input(problem, "b", SIDE, SIDE, -1, 1);
    bench_interval *out = bench_output(problem, "out", KERNEL_F32, SIDE, SIDE);
    bench_integer(problem, "depth", SIDE);
    problem->range = kernel_range_2d(SIDE, SIDE);
    for (int i = 0; i < SIDE; i++) {
        double sum[SIDE] = {0}, magnitude[SIDE] = {0};
        for (int k = 0; k < SIDE; k++) {
            for (int j = 0; j < SIDE; j++) {
                double term = (double)a[i * SIDE + k] * b[k * SIDE + j];
                sum[j] += term;
                magnitude[j] += fabs(term);
            }
        }
        for (int j = 0; j < SIDE; j++)
            out[i * SIDE + j] = bench_within(sum[j], 2e-6 * magnitude[j]);
    }
}

const bench_benchmark matmul_benchmark = {"matmul", "Matrix product, 512^3", BENCH_COMPUTE, set_up};
