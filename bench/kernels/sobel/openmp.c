/* The strength of edges. The first and last columns are done apart, so that the rest need no
 * clamp. */
#include "bench/openmp.h"

#include <stdlib.h>

static inline uint8_t strength(const uint8_t *up, const uint8_t *row, const uint8_t *down, int left,
                               int x, int right) {
    int16_t gx = up[right] + 2 * row[right] + down[right] - up[left] - 2 * row[left] - down[left];
    int16_t gy = down[left] + 2 * down[x] + down[right] - up[left] - 2 * up[x] - up[right];
    int16_t sum = abs(gx) + abs(gy);
    return sum < 255 ? sum : 255;
}

void run(const uint8_t *restrict image, uint8_t *restrict out, int rows, int columns) {
    int last = columns - 1;
#pragma omp parallel for
    for (int y = 0; y < rows; y++) {
        const uint8_t *up = image + max(y - 1, 0) * columns, *row = image + y * columns;
        const uint8_t *down = image + min(y + 1, rows - 1) * columns;
        uint8_t *result = out + y * columns;
        result[0] = strength(up, row, down, 0, 0, 1);
        SIMD_LOOP
        for (int x = 1; x < last; x++)
            result[x] = strength(up, row, down, x - 1, x, x + 1);
        result[last] = strength(up, row, down, last - 1, last, last);
    }
}
