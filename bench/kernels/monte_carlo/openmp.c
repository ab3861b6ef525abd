/* For each seed, how many of its random points fall inside the unit circle. */
#include "bench/openmp.h"

static inline uint32_t xorshift(uint32_t state) {
    state ^= state << 13;
    state ^= state >> 17;
    return state ^ state << 5;
}

static inline float fraction(uint32_t bits) {
    return (float)(int32_t)(bits >> 8) * 0x1p-24f;
}

void run(const uint32_t *restrict seeds, int32_t *restrict hits, int samples, int streams) {
#pragma omp parallel for SIMD
    for (int i = 0; i < streams; i++) {
        uint32_t state = seeds[i];
        int inside = 0;
        for (int sample = 0; sample < samples; sample++) {
            state = xorshift(state);
            float x = fraction(state);
            state = xorshift(state);
            float y = fraction(state);
            inside += x * x + y * y < 1;
        }
        hits[i] = inside;
    }
}
