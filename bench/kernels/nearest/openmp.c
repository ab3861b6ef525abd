/* For each row of points, the nearest row of centres. */
#include "bench/openmp.h"

void run(const float *restrict points, const float *restrict centres, int32_t *restrict labels,
         int count, int dimensions, int length) {
#pragma omp parallel for SIMD
    for (int i = 0; i < length; i++) {
        int best = 0;
        float least = 3e38f;
        for (int centre = 0; centre < count; centre++) {
            float distance = 0;
            for (int d = 0; d < dimensions; d++) {
                float apart = points[i * dimensions + d] - centres[centre * dimensions + d];
                distance += apart * apart;
            }
            if (distance < least) {
                least = distance;
                best = centre;
            }
        }
        labels[i] = best;
    }
}
