/* out = a + b */
#include "bench/openmp.h"

void run(const float *restrict a, const float *restrict b, float *restrict out, int length) {
#pragma omp parallel for SIMD
    for (int i = 0; i < length; i++)
        out[i] = a[i] + b[i];
}

/* A call from Python would cost as much as the launch. */
void repeat(int runs, const float *a, const float *b, float *out, int length) {
    for (int i = 0; i < runs; i++)
        run(a, b, out, length);
}
