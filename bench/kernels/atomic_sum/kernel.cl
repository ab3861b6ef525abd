/* A sum, with one atomic for each value. OpenCL 1.2 has no atomic addition of floats. */
kernel void atomic_sum(global const float *restrict values, volatile global int *total) {
    float value = values[get_global_id(0)];
    int seen = *total, expected;
    do {
        expected = seen;
        seen = atomic_cmpxchg(total, expected, as_int(as_float(expected) + value));
    } while (seen != expected);
}
