/* Where each query would go in a sorted array. */
#include "bench/openmp.h"

void run(const float *restrict keys, const float *restrict queries, int32_t *restrict out,
         int length, int n) {
#pragma omp parallel for SIMD
    for (int i = 0; i < n; i++) {
        int low = 0, high = length;
        while (low < high) {
            int middle = (low + high) >> 1, above = keys[middle] < queries[i];
            low = above ? middle + 1 : low;
            high = above ? high : middle;
        }
        out[i] = low;
    }
}
