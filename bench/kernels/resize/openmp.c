/* An image enlarged by bilinear interpolation. */
#include "bench/openmp.h"

void run(const float *restrict image, float *restrict out, int rows, int columns, int height,
         int width) {
    float down = (float)(rows - 1) / (float)(height - 1);
    float across = (float)(columns - 1) / (float)(width - 1);
#pragma omp parallel for
    for (int i = 0; i < height; i++) {
        int top = (int)((float)i * down);
        float dy = (float)i * down - (float)top;
        const float *above = image + top * columns,
                    *below = image + min(top + 1, rows - 1) * columns;
        SIMD_LOOP
        for (int j = 0; j < width; j++) {
            int left = (int)((float)j * across), right = min(left + 1, columns - 1);
            float dx = (float)j * across - (float)left;
            float upper = above[left] * (1 - dx) + above[right] * dx;
            float lower = below[left] * (1 - dx) + below[right] * dx;
            out[i * width + j] = upper * (1 - dy) + lower * dy;
        }
    }
}
