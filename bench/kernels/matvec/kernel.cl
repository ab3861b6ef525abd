/* A dense matrix times a vector. */
kernel void matvec(global const float *restrict a, global const float *restrict x,
                   global float *restrict out, int columns) {
    size_t i = get_global_id(0);
    float sum = 0;
    for (int j = 0; j < columns; j++)
        sum += a[i * columns + j] * x[j];
    out[i] = sum;
}
