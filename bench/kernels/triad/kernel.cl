/* out = a + scale * b */
kernel void triad(global const float *restrict a, global const float *restrict b,
                  global float *restrict out, float scale) {
    size_t i = get_global_id(0);
    out[i] = a[i] + scale * b[i];
}
