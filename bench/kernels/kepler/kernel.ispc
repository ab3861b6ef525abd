/* The eccentric anomaly of each orbit, from Kepler's equation. */
#include "bench/tasks.isph"

#define PARAMETERS uniform const double mean[], uniform const double eccentricity[], \
    uniform double out[], uniform int n

task void part(PARAMETERS) {
    foreach (i = SHARE(n)) {
        double m = mean[i], e = eccentricity[i];
        double anomaly = e < 0.8d ? m : 3.141592653589793d;
        for (int k = 0; k < 50; k++) {
            double sine, cosine;
            sincos(anomaly, &sine, &cosine);
            double step = (anomaly - e * sine - m) / (1 - e * cosine);
            anomaly -= step;
            if (abs(step) < 1.0d-12)
                break;
        }
        out[i] = anomaly;
    }
}

export void run(PARAMETERS) {
    launch[TASKS] part(mean, eccentricity, out, n);
}
