/* One Jacobi step. The first and last columns are done apart, so that the rest need no clamp. */
#include "bench/openmp.h"

static inline float mean(const float *up, const float *row, const float *down, int left, int j,
                         int right) {
    return 0.25f * (up[j] + down[j] + row[left] + row[right]);
}

void run(const float *restrict grid, float *restrict out, int rows, int columns) {
    int last = columns - 1;
#pragma omp parallel for
    for (int i = 0; i < rows; i++) {
        const float *up = grid + max(i - 1, 0) * columns, *row = grid + i * columns;
        const float *down = grid + min(i + 1, rows - 1) * columns;
        float *result = out + i * columns;
        result[0] = mean(up, row, down, 0, 0, 1);
        SIMD_LOOP
        for (int j = 1; j < last; j++)
            result[j] = mean(up, row, down, j - 1, j, j + 1);
        result[last] = mean(up, row, down, last - 1, last, last);
    }
}
