/* The softened gravitational pull of all bodies on each. */
#include "bench/openmp.h"

#include <math.h>

void OPENMP(nbody)(const bench_problem *problem) {
    const float *restrict x = bench_array(problem, "x"), *restrict y = bench_array(problem, "y");
    const float *restrict z = bench_array(problem, "z");
    const float *restrict mass = bench_array(problem, "mass");
    float *restrict ax = bench_array(problem, "ax"), *restrict ay = bench_array(problem, "ay");
    float *restrict az = bench_array(problem, "az");
    float softening = bench_find(problem, "softening")->real;
    int bodies = bench_size(problem, 0);
#pragma omp parallel for SIMD
    for (int i = 0; i < bodies; i++) {
        float sum_x = 0, sum_y = 0, sum_z = 0;
        for (int j = 0; j < bodies; j++) {
            float dx = x[j] - x[i], dy = y[j] - y[i], dz = z[j] - z[i];
            float inverse = 1 / sqrtf(dx * dx + dy * dy + dz * dz + softening);
            float pull = mass[j] * inverse * inverse * inverse;
            sum_x += dx * pull;
            sum_y += dy * pull;
            sum_z += dz * pull;
        }
        ax[i] = sum_x;
        ay[i] = sum_y;
        az[i] = sum_z;
    }
}
