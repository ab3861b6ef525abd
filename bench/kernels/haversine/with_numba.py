"""The kernel in Numba."""

import math

from numba import prange
from numba_options import kernel


@kernel
def haversine(latitudes, longitudes, out, latitude, longitude):
    for i in prange(len(out)):
        here, there = math.radians(latitude), math.radians(latitudes[i])
        east = math.radians(longitudes[i] - longitude)
        a = math.sin((there - here) / 2) ** 2
        a += math.cos(here) * math.cos(there) * math.sin(east / 2) ** 2
        out[i] = 2 * 6371 * math.asin(math.sqrt(a))
