/* A sum of two short arrays, which measures the cost of a launch. */
#include "bench/problem.h"

enum { LENGTH = 256 };

static void set_up(bench_problem *problem) {
    const float *a = bench_random_input(problem, "a", LENGTH, 0, 0, 1);
    const float *b = bench_random_input(problem, "b", LENGTH, 0, 0, 1);
    bench_interval *out = bench_output(problem, "out", KERNEL_F32, LENGTH, 0);
    problem->range = kernel_range_1d(LENGTH);
    for (int i = 0; i < LENGTH; i++)
        out[i] = bench_within(a[i] + b[i], 0);
}

const bench_benchmark add_benchmark = {"add", "Add, 256", BENCH_LAUNCH, set_up};
