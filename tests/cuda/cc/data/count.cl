// Each item stores its own number, scaled.
kernel void count(global int *out, int step) {
    out[get_global_id(0)] = get_global_id(0) * step;
}
