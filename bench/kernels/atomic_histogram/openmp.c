/* A histogram of bytes, as a reduction: each thread counts in bins of its own. */
#include "bench/openmp.h"

void run(const uint8_t *restrict bytes, int32_t *restrict bins, int count) {
#pragma omp parallel for reduction(+ : bins[ : 256])
    for (int i = 0; i < count; i++)
        bins[bytes[i]]++;
}
