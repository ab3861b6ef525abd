/* A matrix product with one work-item for each element. */
#include "bench/shared_problems.h"

enum { SIDE = 512 };

static void set_up(bench_problem *problem) {
    bench_pose_product(problem, SIDE);
    problem->range = kernel_range_2d(SIDE, SIDE);
}

const bench_benchmark matmul_benchmark = {"matmul", "Matrix product, 512^3", BENCH_COMPUTE, set_up};
