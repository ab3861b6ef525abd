/* A fixed-point filter on 16-bit sound, with saturation. */
#include "bench/openmp.h"

void run(const int16_t *restrict signal, const int16_t *restrict taps, int16_t *restrict out,
         int length, int n) {
#pragma omp parallel for SIMD
    for (int i = 0; i < n; i++) {
        int sum = 0;
        for (int k = 0; k < length; k++)
            sum += taps[k] * signal[i + k];
        out[i] = (int16_t)max(INT16_MIN, min(sum >> 13, INT16_MAX));
    }
}
