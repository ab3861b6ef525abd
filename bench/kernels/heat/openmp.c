/* One step of the heat equation. The first and last columns are done apart, so that the rest
 * need no clamp. */
#include "bench/openmp.h"

#define STEP(left, k, right) \
    (row[k] + rate * (front[k] + back[k] + up[k] + down[k] + row[left] + row[right] - 6 * row[k]))

void run(const double *restrict u, double *restrict out, double rate, int planes, int rows,
         int columns) {
    int last = columns - 1;
#pragma omp parallel for
    for (int i = 0; i < planes; i++) {
        for (int j = 0; j < rows; j++) {
            const double *front = u + (max(i - 1, 0) * rows + j) * columns;
            const double *back = u + (min(i + 1, planes - 1) * rows + j) * columns;
            const double *up = u + (i * rows + max(j - 1, 0)) * columns;
            const double *down = u + (i * rows + min(j + 1, rows - 1)) * columns;
            const double *row = u + (i * rows + j) * columns;
            double *result = out + (i * rows + j) * columns;
            result[0] = STEP(0, 0, 1);
            SIMD_LOOP
            for (int k = 1; k < last; k++)
                result[k] = STEP(k - 1, k, k + 1);
            result[last] = STEP(last - 1, last, last);
        }
    }
}
