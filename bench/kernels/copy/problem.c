/* A copy of an array far larger than the caches, which measures what memory can deliver. */
#include "bench/problem.h"

enum { LENGTH = 1 << 25 };

static void set_up(bench_problem *problem) {
    const float *a = bench_random_input(problem, "a", LENGTH, 0, 0, 1);
    bench_interval *out = bench_output(problem, "out", KERNEL_F32, LENGTH, 0);
    problem->range = kernel_range_1d(LENGTH);
    for (int i = 0; i < LENGTH; i++)
        out[i] = bench_within(a[i], 0);
}

const bench_benchmark copy_benchmark = {"copy", "Copy, 2^25", BENCH_MEMORY, set_up};
