/* For each row of points, the nearest row of centres. Each point is gathered once. */
#include "bench/tasks.isph"

#define PARAMETERS uniform const float points[], uniform const float centres[], \
    uniform int labels[], uniform int count, uniform int dimensions, uniform int length

task void part(PARAMETERS) {
    varying float *uniform point = uniform new varying float[dimensions];
    foreach (i = SHARE(length)) {
        for (uniform int d = 0; d < dimensions; d++)
            point[d] = points[i * dimensions + d];
        int best = 0;
        float least = 3e38f;
        for (uniform int centre = 0; centre < count; centre++) {
            float distance = 0;
            for (uniform int d = 0; d < dimensions; d++) {
                float apart = point[d] - centres[centre * dimensions + d];
                distance += apart * apart;
            }
            if (distance < least) {
                least = distance;
                best = centre;
            }
        }
        labels[i] = best;
    }
    delete[] point;
}

export void run(PARAMETERS) {
    launch[TASKS] part(points, centres, labels, count, dimensions, length);
}
