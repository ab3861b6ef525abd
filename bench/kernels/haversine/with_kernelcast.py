"""The kernel in plain Python."""

import math

import kernelcast as kc


def haversine(latitudes, longitudes, out, latitude, longitude):
    i = kc.global_id(0)
    here, there = math.radians(latitude), math.radians(latitudes[i])
    east = math.radians(longitudes[i] - longitude)
    a = math.sin((there - here) / 2) ** 2
    a += math.cos(here) * math.cos(there) * math.sin(east / 2) ** 2
    out[i] = 2 * 6371 * math.asin(math.sqrt(a))
