/* out = a */
kernel void copy(global const float *restrict a, global float *restrict out) {
    size_t i = get_global_id(0);
    out[i] = a[i];
}
