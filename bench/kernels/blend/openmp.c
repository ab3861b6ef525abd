/* Two images mixed by a third. */
#include "bench/openmp.h"

void run(const uint8_t *restrict front, const uint8_t *restrict back, const uint8_t *restrict alpha,
         uint8_t *restrict out, int rows, int columns) {
#pragma omp parallel for SIMD
    for (int i = 0; i < rows * columns; i++) {
        uint16_t sum = front[i] * alpha[i] + back[i] * (255 - alpha[i]) + 127;
        out[i] = sum / 255;
    }
}
