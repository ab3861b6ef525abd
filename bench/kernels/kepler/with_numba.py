"""The kernel in Numba."""

import math

from numba import prange
from numba_options import kernel


@kernel
def kepler(mean, eccentricity, out):
    for i in prange(len(mean)):
        m, e = mean[i], eccentricity[i]
        anomaly = m if e < 0.8 else math.pi
        for _ in range(50):
            step = (anomaly - e * math.sin(anomaly) - m) / (1 - e * math.cos(anomaly))
            anomaly -= step
            if abs(step) < 1e-12:
                break
        out[i] = anomaly
