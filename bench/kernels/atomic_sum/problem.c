/* A sum with no groups, and one atomic for each value. */
#include "bench/shared_problems.h"

enum { COUNT = 1 << 24 };

static void set_up(bench_problem *problem) {
    bench_pose_sum(problem, COUNT);
    problem->range = kernel_range_1d(COUNT);
}

const bench_benchmark atomic_sum_benchmark = {"atomic_sum", "Sum by atomics, 2^24", BENCH_ATOMIC,
                                              set_up};
