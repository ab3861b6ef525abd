/* STREAM's Triad. */
#include "bench/problem.h"

enum { LENGTH = 1 << 25 };

static void set_up(bench_problem *problem) {
    const float scale = 3;
    const float *a = bench_random_input(problem, "a", LENGTH, 0, 0, 1);
    const float *b = bench_random_input(problem, "b", LENGTH, 0, 0, 1);
    bench_interval *out = bench_output(problem, "out", KERNEL_F32, LENGTH, 0);
    bench_real(problem, "scale", scale);
    problem->range = kernel_range_1d(LENGTH);
    for (int i = 0; i < LENGTH; i++)
        out[i] = bench_within(a[i] + (double)scale * b[i], 1e-6);
}

const bench_benchmark triad_benchmark = {"triad", "Triad, 2^25", BENCH_MEMORY, set_up};
