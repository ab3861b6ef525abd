"""The kernel in plain Python."""

import kernelcast as kc


def nearest(points, centres, labels):
    i = kc.global_id(0)
    best, least = 0, 3e38
    for centre in range(len(centres)):
        distance = 0.0
        for d in range(points.shape[1]):
            distance += (points[i, d] - centres[centre, d]) ** 2
        if distance < least:
            best, least = centre, distance
    labels[i] = best
