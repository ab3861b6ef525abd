/* A matrix product through tiles in local memory, of a size that the tiles do not divide. */
#include "bench/shared_problems.h"

enum { SIDE = 360, TILE = 16, ITEMS = (SIDE + TILE - 1) / TILE * TILE };

static void set_up(bench_problem *problem) {
    bench_pose_product(problem, SIDE);
    bench_integer(problem, "side", SIDE);
    problem->range = (kernel_range){.axes = 2, .size = {ITEMS, ITEMS}, .group = {TILE, TILE}};
}

const bench_benchmark tiled_matmul_benchmark = {"tiled_matmul", "Tiled matrix product, 360^3",
                                                BENCH_EXAMPLE, set_up};
