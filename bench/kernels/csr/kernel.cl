/* A sparse matrix in compressed rows, times the vector x. */
kernel void csr(global const int *restrict starts, global const int *restrict columns,
                global const float *restrict values, global const float *restrict x,
                global float *restrict out) {
    size_t row = get_global_id(0);
    float sum = 0;
    for (int at = starts[row]; at < starts[row + 1]; at++)
        sum += values[at] * x[columns[at]];
    out[row] = sum;
}
