/* out = a b, with one work-item for each element. */
kernel void matmul(global const float *restrict a, global const float *restrict b,
                   global float *restrict out, int depth, int rows, int columns) {
    size_t i = get_global_id(1), j = get_global_id(0);
    float sum = 0;
    for (int k = 0; k < depth; k++)
        sum += a[i * depth + k] * b[k * columns + j];
    out[i * columns + j] = sum;
}
