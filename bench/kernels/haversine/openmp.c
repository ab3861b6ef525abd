/* The kilometres from one place on Earth to each of many. */
#include "bench/openmp.h"

void run(const double *restrict latitudes, const double *restrict longitudes, double *restrict out,
         double latitude, double longitude, int n) {
    double degree = M_PI / 180, here = latitude * degree, flat = cos(here);
#pragma omp parallel for SIMD
    for (int i = 0; i < n; i++) {
        double there = latitudes[i] * degree, north = sin((there - here) / 2);
        double east = sin((longitudes[i] - longitude) * degree / 2);
        out[i] = 2 * 6371 * asin(sqrt(north * north + flat * cos(there) * east * east));
    }
}
