/* MurmurHash3's final mix, modulo the number of buckets. */
#include "bench/openmp.h"

void run(const uint32_t *restrict keys, int32_t *restrict out, uint32_t buckets, int n) {
#pragma omp parallel for SIMD
    for (int i = 0; i < n; i++) {
        uint32_t hash = keys[i];
        hash = (hash ^ hash >> 16) * 0x85ebca6bu;
        hash = (hash ^ hash >> 13) * 0xc2b2ae35u;
        out[i] = (int32_t)((hash ^ hash >> 16) % buckets);
    }
}
