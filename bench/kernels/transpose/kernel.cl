/* The transpose of a matrix. */
kernel void transpose(global const float *restrict a, global float *restrict out, int rows,
                      int columns) {
    size_t i = get_global_id(1), j = get_global_id(0);
    out[i * columns + j] = a[j * rows + i];
}
