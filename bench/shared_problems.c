/* The arrays, with their expected results, of the problems that two benchmarks solve. */
#include "bench/shared_problems.h"

#include <math.h>
#include <stdlib.h>

enum { BINS = 256 };

/* The values are 0 and 1, so that rounding cannot hide a lost addition. */
void bench_pose_sum(bench_problem *problem, int count) {
    float *values = bench_input(problem, "values", KERNEL_F32, count, 0);
    bench_interval *total = bench_output(problem, "total", KERNEL_F32, 1, 0);
    bench_restore(problem, "total");
    double sum = 0;
    for (int i = 0; i < count; i++) {
        values[i] = (float)(bench_random(problem) >> 31);
        sum += values[i];
    }
    *total = bench_within(sum, 0);
}

void bench_pose_histogram(bench_problem *problem, int count) {
    uint8_t *bytes = bench_input(problem, "bytes", KERNEL_U8, count, 0);
    bench_interval *bins = bench_output(problem, "bins", KERNEL_I32, BINS, 0);
    bench_restore(problem, "bins");
    int counts[BINS] = {0};
    for (int i = 0; i < count; i++) {
        bytes[i] = (uint8_t)(bench_random(problem) >> 24);
        counts[bytes[i]]++;
    }
    for (int bin = 0; bin < BINS; bin++)
        bins[bin] = bench_within(counts[bin], 0);
}

void bench_pose_product(bench_problem *problem, int side) {
    const float *a = bench_random_input(problem, "a", side, side, -1, 1);
    const float *b = bench_random_input(problem, "b", side, side, -1, 1);
    bench_interval *out = bench_output(problem, "out", KERNEL_F32, side, side);
    bench_integer(problem, "depth", side);
    for (int i = 0; i < side; i++) {
        struct {
            double sum, magnitude;
        } *row = bench_allocate(side * sizeof *row);
        for (int k = 0; k < side; k++) {
            for (int j = 0; j < side; j++) {
                double term = (double)a[i * side + k] * b[k * side + j];
                row[j].sum += term;
                row[j].magnitude += fabs(term);
            }
        }
        for (int j = 0; j < side; j++)
            out[i * side + j] = bench_within(row[j].sum, 2e-6 * row[j].magnitude);
        free(row);
    }
}
