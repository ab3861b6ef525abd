/* The lengths of vectors whose x and y are columns of a table. */
kernel void strided(global const float *restrict x, global const float *restrict y,
                    global float *restrict out, int stride) {
    size_t i = get_global_id(0), at = i * stride;
    out[i] = sqrt(x[at] * x[at] + y[at] * y[at]);
}
