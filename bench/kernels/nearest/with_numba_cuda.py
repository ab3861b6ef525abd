"""The kernel in Numba-CUDA."""

from numba import float32 as f32
from numba_cuda_options import cuda, kernel


@kernel
def nearest(points, centres, labels):
    i = cuda.grid(1)
    if i >= len(points):
        return
    best, least = 0, f32(3e38)
    for centre in range(len(centres)):
        distance = f32(0)
        for d in range(points.shape[1]):
            apart = points[i, d] - centres[centre, d]
            distance += apart * apart
        if distance < least:
            best, least = centre, distance
    labels[i] = best
