/* out = a + scale * b */
#include "bench/openmp.h"

void run(const float *restrict a, const float *restrict b, float *restrict out, float scale,
         int length) {
#pragma omp parallel for SIMD
    for (int i = 0; i < length; i++)
        out[i] = a[i] + scale * b[i];
}
