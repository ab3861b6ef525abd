/* Bitonic sort, in place. */
#include "bench/problem.h"

#include <stdlib.h>

enum { COUNT = 1 << 18, GROUP = 256, TILE = 2 * GROUP };

static int compare_intervals(const void *a, const void *b) {
    float x = ((const bench_interval *)a)->low, y = ((const bench_interval *)b)->low;
    return (x > y) - (x < y);
}

static void set_up(bench_problem *problem) {
    bench_interval *sorted = bench_output(problem, "keys", KERNEL_I32, COUNT, 0);
    int32_t *keys = bench_restore(problem, "keys");
    for (int i = 0; i < COUNT; i++) {
        keys[i] = (int32_t)(bench_random(problem) >> 8); /* an interval holds 24 bits exactly */
        sorted[i] = bench_within(keys[i], 0);
    }
    qsort(sorted, COUNT, sizeof *sorted, compare_intervals);

    problem->range = (kernel_range){.axes = 1, .size = {COUNT / 2}, .group = {GROUP}};
    bench_add_pass(problem, (bench_pass){.kernel = "sort_tiles"});
    for (int run = 2 * TILE; run <= COUNT; run *= 2) {
        for (int stride = run / 2; stride >= TILE; stride /= 2)
            bench_add_pass(problem, (bench_pass){"global_step", 2, {run, stride}});
        bench_add_pass(problem, (bench_pass){"merge_tiles", 1, {run}});
    }
}

const bench_benchmark bitonic_sort_benchmark = {"bitonic_sort", "Bitonic sort, i32, 2^18",
                                                BENCH_EXAMPLE, set_up};
