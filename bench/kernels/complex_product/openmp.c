/* The products of complex numbers, whose parts are interleaved. */
#include "bench/openmp.h"

void run(const float *restrict a, const float *restrict b, float *restrict out, int n) {
#pragma omp parallel for SIMD
    for (ptrdiff_t i = 0; i < n; i++) {
        out[2 * i] = a[2 * i] * b[2 * i] - a[2 * i + 1] * b[2 * i + 1];
        out[2 * i + 1] = a[2 * i] * b[2 * i + 1] + a[2 * i + 1] * b[2 * i];
    }
}
