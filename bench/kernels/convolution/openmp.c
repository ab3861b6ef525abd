/* An image under a square filter, with clamped borders. */
#include "bench/openmp.h"

static inline int clamp(int at, int length) {
    return min(max(at, 0), length - 1);
}

void run(const float *restrict image, const float *restrict weights, float *restrict out, int width,
         int rows, int columns) {
    int radius = width / 2;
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
