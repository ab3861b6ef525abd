/* Cube roots by Newton's method. */
#include "bench/openmp.h"

void run(const float *restrict values, float *restrict roots, float tolerance, int n) {
#pragma omp parallel for SIMD
    for (int i = 0; i < n; i++) {
        float a = values[i], x = a;
        for (int k = 0; k < 100; k++) {
            float step = (x * x * x - a) / (3 * x * x);
            x -= step;
            if (fabsf(step) < tolerance * x)
                break;
        }
        roots[i] = x;
    }
}
