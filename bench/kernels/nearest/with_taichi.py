"""The kernel in Taichi."""

import taichi as ti


@ti.kernel
def nearest(points: ti.template(), centres: ti.template(), labels: ti.template()):
    for i in labels:
        best, least = 0, 3e38
        for centre in range(centres.shape[0]):
            distance = 0.0
            for d in range(points.shape[1]):
                distance += (points[i, d] - centres[centre, d]) ** 2
            if distance < least:
                best, least = centre, distance
        labels[i] = best
