/* An image under a square filter, with clamped borders. */
#include "bench/openmp.h"

static inline int clamp(int at, int length) {
    at = at > 0 ? at : 0;
    return at < length - 1 ? at : length - 1;
}

void OPENMP(convolution)(const bench_problem *problem) {
    const float *restrict image = bench_array(problem, "image");
    const float *restrict weights = bench_array(problem, "weights");
    float *restrict out = bench_array(problem, "out");
    int width = bench_find(problem, "width")->integer, radius = width / 2;
    int columns = bench_size(problem, 0), rows = bench_size(problem, 1);
#pragma omp parallel for
    for (int y = 0; y < rows; y++) {
        SIMD_LOOP
        for (int x = 0; x < columns; x++) {
            float sum = 0;
            for (int i = 0; i < width; i++) {
                int row = clamp(y + i - radius, rows);
                for (int j = 0; j < width; j++) {
                    int column = clamp(x + j - radius, columns);
                    sum += weights[i * width + j] * image[row * columns + column];
                }
            }
            out[y * columns + x] = sum;
        }
    }
}
