/* A histogram with no groups, and one atomic for each byte. */
#include "bench/shared_problems.h"

enum { COUNT = 1 << 24 };

static void set_up(bench_problem *problem) {
    bench_pose_histogram(problem, COUNT);
    problem->range = kernel_range_1d(COUNT);
}

const bench_benchmark atomic_histogram_benchmark = {
    "atomic_histogram", "Histogram by atomics, u8, 2^24", BENCH_ATOMIC, set_up};
