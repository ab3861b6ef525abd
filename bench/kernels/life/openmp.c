/* One generation of Life, inside a frame of dead cells. */
#include "bench/openmp.h"

void run(const uint8_t *restrict cells, uint8_t *restrict next, int height, int width) {
    ptrdiff_t pitch = width + 2;
#pragma omp parallel for
    for (ptrdiff_t y = 1; y <= height; y++) {
        const uint8_t *row = cells + y * pitch, *above = row - pitch, *below = row + pitch;
        SIMD_LOOP
        for (ptrdiff_t x = 1; x <= width; x++) {
            uint8_t around = above[x - 1] + above[x] + above[x + 1] + row[x - 1] + row[x + 1] +
                             below[x - 1] + below[x] + below[x + 1];
            next[y * pitch + x] = (around == 3) | ((around == 2) & (row[x] != 0));
        }
    }
}
