/* The eccentric anomaly of each orbit, from Kepler's equation. */
#include "bench/openmp.h"

void run(const double *restrict mean, const double *restrict eccentricity, double *restrict out,
         int n) {
#pragma omp parallel for SIMD
    for (int i = 0; i < n; i++) {
        double m = mean[i], e = eccentricity[i], anomaly = e < 0.8 ? m : M_PI;
        for (int k = 0; k < 50; k++) {
            double step = (anomaly - e * sin(anomaly) - m) / (1 - e * cos(anomaly));
            anomaly -= step;
            if (fabs(step) < 1e-12)
                break;
        }
        out[i] = anomaly;
    }
}
