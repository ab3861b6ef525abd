/* A histogram of values, some of which fall outside its bins. */
#include "bench/openmp.h"

void run(const float *restrict values, int32_t *restrict counts, float low, float width, int bins,
         int n) {
#pragma omp parallel for reduction(+ : counts[ : bins])
    for (int i = 0; i < n; i++) {
        int place = (int)floorf((values[i] - low) / width);
        if (place >= 0 && place < bins)
            counts[place]++;
    }
}
