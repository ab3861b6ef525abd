/* Where a pattern first occurs in each row of text, or -1. */
#include "bench/openmp.h"

static inline int find(const uint8_t *row, int columns, const uint8_t *pattern, int length) {
    for (int start = 0; start + length <= columns; start++) {
        int k = 0;
        while (k < length && row[start + k] == pattern[k])
            k++;
        if (k == length)
            return start;
    }
    return -1;
}

void run(const uint8_t *restrict text, const uint8_t *restrict pattern, int32_t *restrict out,
         int columns, int length, int rows) {
#pragma omp parallel for SIMD
    for (int row = 0; row < rows; row++)
        out[row] = find(text + row * columns, columns, pattern, length);
}
