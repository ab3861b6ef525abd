/* The brightness of each pixel of an interleaved RGB image. */
#include "bench/openmp.h"

void run(const uint8_t *restrict image, uint8_t *restrict out, int rows, int columns) {
#pragma omp parallel for SIMD
    for (ptrdiff_t i = 0; i < (ptrdiff_t)rows * columns; i++) {
        float red = image[3 * i], green = image[3 * i + 1], blue = image[3 * i + 2];
        out[i] = (uint8_t)(0.299f * red + 0.587f * green + 0.114f * blue + 0.5f);
    }
}
