/* A histogram by local bins, which each group then adds to the global ones. */
#include "bench/shared_problems.h"

enum { COUNT = 1 << 23, GROUP = 256, EACH = 16 };

static void set_up(bench_problem *problem) {
    bench_pose_histogram(problem, COUNT);
    bench_integer(problem, "count", COUNT);
    problem->range = (kernel_range){.axes = 1, .size = {COUNT / EACH}, .group = {GROUP}};
}

const bench_benchmark histogram_benchmark = {"histogram", "Histogram, u8, 2^23", BENCH_EXAMPLE,
                                             set_up};
