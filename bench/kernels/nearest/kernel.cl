/* For each row of points, the nearest row of centres. */
kernel void nearest(global const float *restrict points, global const float *restrict centres,
                    global int *restrict labels, int count, int dimensions) {
    int i = get_global_id(0), best = 0;
    float least = 3e38f;
    for (int centre = 0; centre < count; centre++) {
        float distance = 0;
        for (int d = 0; d < dimensions; d++) {
            float apart = points[i * dimensions + d] - centres[centre * dimensions + d];
            distance += apart * apart;
        }
        if (distance < least) {
            least = distance;
            best = centre;
        }
    }
    labels[i] = best;
}
