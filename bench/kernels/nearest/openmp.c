/* For each row of points, the nearest row of centres. */
#include "bench/openmp.h"

void OPENMP(nearest)(const bench_problem *problem) {
    const float *restrict points = bench_array(problem, "points");
    const float *restrict centres = bench_array(problem, "centres");
    int32_t *restrict labels = bench_array(problem, "labels");
    int count = bench_find(problem, "count")->integer, length = bench_size(problem, 0);
    int dimensions = bench_find(problem, "dimensions")->integer;
#pragma omp parallel for SIMD
    for (int i = 0; i < length; i++) {
        int best = 0;
        float least = 3e38f;
        for (int centre = 0; centre < count; centre++) {
            float distance = 0;
            for (int d = 0; d < dimensions; d++) {
                float apart = points[i * dimensions + d] - centres[centre * dimensions + d];
                distance += apart * apart;
            }
            if (distance < least) {
                least = distance;
                best = centre;
            }
        }
        labels[i] = best;
    }
}
