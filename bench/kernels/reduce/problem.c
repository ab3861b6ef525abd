/* A sum by a tree in local memory, and one atomic for each group. */
#include "bench/shared_problems.h"

enum { COUNT = 1 << 24, GROUP = 256, EACH = 8 };

static void set_up(bench_problem *problem) {
    bench_pose_sum(problem, COUNT);
    bench_integer(problem, "count", COUNT);
    problem->range = (kernel_range){.axes = 1, .size = {COUNT / EACH}, .group = {GROUP}};
}

const bench_benchmark reduce_benchmark = {"reduce", "Reduction, 2^24", BENCH_EXAMPLE, set_up};
