/* For each pixel, the steps that z = z^2 + c takes to pass |z| = 2. */
#include "bench/openmp.h"

void OPENMP(mandelbrot)(const bench_problem *problem) {
    int32_t *restrict steps = bench_array(problem, "steps");
    float left = bench_find(problem, "left")->real, top = bench_find(problem, "top")->real;
    float pixel = bench_find(problem, "pixel")->real;
    int limit = bench_find(problem, "limit")->integer;
    int width = bench_size(problem, 0), height = bench_size(problem, 1);
#pragma omp parallel for schedule(dynamic)
    for (int row = 0; row < height; row++) {
        SIMD_LOOP
        for (int column = 0; column < width; column++) {
            float cx = left + (float)column * pixel, cy = top + (float)row * pixel, x = 0, y = 0;
            int count = 0;
            for (; count < limit && x * x + y * y <= 4; count++) {
                float next = x * x - y * y + cx;
                y = 2 * x * y + cy;
                x = next;
            }
            steps[row * width + column] = count;
        }
    }
}
