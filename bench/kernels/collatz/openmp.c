/* The steps that each number from 1 up takes to reach 1. */
#include "bench/openmp.h"

void run(int32_t *restrict steps, int length) {
#pragma omp parallel for SIMD schedule(dynamic, 1024)
    for (int i = 0; i < length; i++) {
        int count = 0;
        for (uint64_t n = (uint64_t)i + 1; n != 1; count++)
            n = n % 2 == 0 ? n / 2 : 3 * n + 1;
        steps[i] = count;
    }
}
