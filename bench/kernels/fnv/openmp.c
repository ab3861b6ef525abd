/* The 32-bit FNV-1a hash of each row of bytes. */
#include "bench/openmp.h"

void run(const uint8_t *restrict data, uint32_t *restrict out, int columns, int rows) {
#pragma omp parallel for SIMD
    for (int i = 0; i < rows; i++) {
        uint32_t hash = 2166136261u;
        for (int j = 0; j < columns; j++)
            hash = (hash ^ data[i * columns + j]) * 16777619u;
        out[i] = hash;
    }
}
