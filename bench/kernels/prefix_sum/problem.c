/* An inclusive prefix sum in one pass, by decoupled look-back. */
#include "bench/problem.h"

enum { COUNT = 1 << 22, GROUP = 256, EACH = 8, GROUPS = COUNT / EACH / GROUP };

static void set_up(bench_problem *problem) {
    int32_t *values = bench_input(problem, "values", KERNEL_I32, COUNT, 0);
    bench_interval *sums = bench_output(problem, "sums", KERNEL_I32, COUNT, 0);
    bench_input(problem, "states", KERNEL_I32, GROUPS, 0);
    bench_input(problem, "totals", KERNEL_I32, 2, GROUPS);
    bench_input(problem, "started", KERNEL_I32, 1, 0);
    bench_integer(problem, "length", COUNT);
    bench_restore(problem, "states");
    bench_restore(problem, "totals"); /* or reading one too early would find the last run's */
    bench_restore(problem, "started");
    problem->range = (kernel_range){.axes = 1, .size = {COUNT / EACH}, .group = {GROUP}};
    for (int i = 0, sum = 0; i < COUNT; i++) {
        values[i] = (int32_t)(bench_random(problem) >> 30); /* an interval holds 24 bits exactly */
        sum += values[i];
        sums[i] = bench_within(sum, 0);
    }
}

const bench_benchmark prefix_sum_benchmark = {"prefix_sum", "Prefix sum, i32, 2^22", BENCH_EXAMPLE,
                                              set_up};
