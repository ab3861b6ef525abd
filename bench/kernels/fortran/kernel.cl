/* A matrix in Fortran order, plus the outer product of two vectors. */
kernel void fortran(global const float *restrict a, global const float *restrict x,
                    global const float *restrict y, global float *restrict out, int rows) {
    size_t i = get_global_id(0), j = get_global_id(1);
    out[j * rows + i] = a[j * rows + i] + x[i] * y[j];
}
