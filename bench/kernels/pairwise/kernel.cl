/* The distance from each row of a to each row of b. */
kernel void pairwise(global const float *restrict a, global const float *restrict b,
                     global float *restrict out, int dimensions, int rows, int columns) {
    size_t i = get_global_id(1), j = get_global_id(0);
    float sum = 0;
    for (int k = 0; k < dimensions; k++) {
        float apart = a[i * dimensions + k] - b[j * dimensions + k];
        sum += apart * apart;
    }
    out[i * columns + j] = sqrt(sum);
}
