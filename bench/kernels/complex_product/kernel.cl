/* The products of complex numbers, whose parts are interleaved. */
kernel void complex_product(global const float *restrict a, global const float *restrict b,
                            global float *restrict out) {
    size_t i = get_global_id(0);
    out[2 * i] = a[2 * i] * b[2 * i] - a[2 * i + 1] * b[2 * i + 1];
    out[2 * i + 1] = a[2 * i] * b[2 * i + 1] + a[2 * i + 1] * b[2 * i];
}
