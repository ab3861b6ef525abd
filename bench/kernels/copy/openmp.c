/* out = a, by a vector loop in one build and by a memcpy on each thread in the other. */
#include "bench/openmp.h"

#include <omp.h>
#include <string.h>

void run(const float *restrict a, float *restrict out, int n) {
    size_t length = (size_t)n;
#if WITH_SIMD
#pragma omp parallel for simd
    for (size_t i = 0; i < length; i++)
        out[i] = a[i];
#else
#pragma omp parallel
    {
        size_t begin = length * omp_get_thread_num() / omp_get_num_threads();
        size_t end = length * (omp_get_thread_num() + 1) / omp_get_num_threads();
        memcpy(out + begin, a + begin, (end - begin) * sizeof *out);
    }
#endif
}
