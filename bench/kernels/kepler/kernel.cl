/* The eccentric anomaly of each orbit, from Kepler's equation. */
kernel void kepler(global const double *restrict mean, global const double *restrict eccentricity,
                   global double *restrict out) {
    size_t i = get_global_id(0);
    double m = mean[i], e = eccentricity[i], anomaly = e < 0.8 ? m : M_PI;
    for (int k = 0; k < 50; k++) {
        double step = (anomaly - e * sin(anomaly) - m) / (1 - e * cos(anomaly));
        anomaly -= step;
        if (fabs(step) < 1e-12)
            break;
    }
    out[i] = anomaly;
}
