"""The kernel in plain Python."""

import math

import kernelcast as kc


def kepler(mean, eccentricity, out):
    i = kc.global_id(0)
    m, e = mean[i], eccentricity[i]
    anomaly = m if e < 0.8 else math.pi
    for _ in range(50):
        step = (anomaly - e * math.sin(anomaly) - m) / (1 - e * math.cos(anomaly))
        anomaly -= step
        if abs(step) < 1e-12:
            break
    out[i] = anomaly
