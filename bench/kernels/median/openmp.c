/* The median of nine pixels. The first and last columns are done apart, so that the rest need no
 * clamp. */
#include "bench/openmp.h"

typedef struct triple {
    uint8_t low, middle, high;
} triple;

static inline uint8_t lesser(uint8_t a, uint8_t b) {
    return a < b ? a : b;
}

static inline uint8_t greater(uint8_t a, uint8_t b) {
    return a > b ? a : b;
}

static inline triple ordered(uint8_t a, uint8_t b, uint8_t c) {
    uint8_t low = lesser(a, b), high = greater(a, b);
    return (triple){lesser(low, c), greater(low, lesser(high, c)), greater(high, c)};
}

static inline uint8_t median(const uint8_t *up, const uint8_t *row, const uint8_t *down, int left,
                             int x, int right) {
    triple a = ordered(up[left], up[x], up[right]), b = ordered(row[left], row[x], row[right]);
    triple c = ordered(down[left], down[x], down[right]);
    return ordered(ordered(a.low, b.low, c.low).high, ordered(a.middle, b.middle, c.middle).middle,
                   ordered(a.high, b.high, c.high).low)
        .middle;
}

void run(const uint8_t *restrict image, uint8_t *restrict out, int rows, int columns) {
    int last = columns - 1;
#pragma omp parallel for
    for (int y = 0; y < rows; y++) {
        const uint8_t *up = image + max(y - 1, 0) * columns, *row = image + y * columns;
        const uint8_t *down = image + min(y + 1, rows - 1) * columns;
        uint8_t *result = out + y * columns;
        result[0] = median(up, row, down, 0, 0, 1);
        SIMD_LOOP
        for (int x = 1; x < last; x++)
            result[x] = median(up, row, down, x - 1, x, x + 1);
        result[last] = median(up, row, down, last - 1, last, last);
    }
}
