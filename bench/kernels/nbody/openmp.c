/* The softened gravitational pull of all bodies on each. */
#include "bench/openmp.h"

void run(const float *restrict x, const float *restrict y, const float *restrict z,
         const float *restrict mass, float *restrict ax, float *restrict ay, float *restrict az,
         float softening, int bodies) {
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
