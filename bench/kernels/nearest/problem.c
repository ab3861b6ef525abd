/* For each point, the first of the centres that lie nearest. Coordinates are small whole numbers,
 * so distances are exact in f32 in any order and there is one right answer. */
#include "bench/problem.h"

#include <math.h>

enum { POINTS = 1 << 18, CENTRES = 32, DIMENSIONS = 8 };

static const float *add_points(bench_problem *problem, const char *name, int count) {
    float *coordinates = bench_input(problem, name, KERNEL_F32, count, DIMENSIONS);
    for (int i = 0; i < count * DIMENSIONS; i++)
        coordinates[i] = (float)(bench_random(problem) % 1024);
    return coordinates;
}

static void set_up(bench_problem *problem) {
    const float *points = add_points(problem, "points", POINTS);
    const float *centres = add_points(problem, "centres", CENTRES);
    bench_interval *labels = bench_output(problem, "labels", KERNEL_I32, POINTS, 0);
    bench_integer(problem, "count", CENTRES);
    bench_integer(problem, "dimensions", DIMENSIONS);
    problem->range = kernel_range_1d(POINTS);
    for (int i = 0; i < POINTS; i++) {
        double least = INFINITY;
        for (int centre = CENTRES - 1; centre >= 0; centre--) {
            double distance = 0;
            for (int d = 0; d < DIMENSIONS; d++)
                distance += pow(points[i * DIMENSIONS + d] - centres[centre * DIMENSIONS + d], 2);
            if (distance <= least) {
                least = distance;
                labels[i] = bench_within(centre, 0);
            }
        }
    }
}

const bench_benchmark nearest_benchmark = {"nearest", "Nearest of 32 centres, 2^18 points of 8",
                                           BENCH_COMPUTE, set_up};
