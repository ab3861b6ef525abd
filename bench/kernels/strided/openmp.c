/* The lengths of vectors whose x and y are columns of a table. */
#include "bench/openmp.h"

void run(const float *restrict x, const float *restrict y, float *restrict out, int stride, int n) {
#pragma omp parallel for SIMD
    for (int i = 0; i < n; i++)
        out[i] = sqrtf(x[i * stride] * x[i * stride] + y[i * stride] * y[i * stride]);
}
