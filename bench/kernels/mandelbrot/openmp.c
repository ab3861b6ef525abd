/* For each pixel, the steps that z = z^2 + c takes to pass |z| = 2. */
#include "bench/openmp.h"

void run(int32_t *restrict steps, float left, float top, float pixel, int limit, int height,
         int width) {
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
