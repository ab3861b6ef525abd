/* A sum: eight values for each item, a tree in local memory, and one atomic for each group. */
enum { GROUP = 256, EACH = 8 };

/* OpenCL 1.2 has no atomic addition of floats. */
void atomic_add_float(volatile global float *target, float value) {
    volatile global int *bits = (volatile global int *)target;
    int seen = *bits, expected;
    do {
        expected = seen;
        seen = atomic_cmpxchg(bits, expected, as_int(as_float(expected) + value));
    } while (seen != expected);
}

kernel void reduce(global const float *restrict values, global float *restrict total, int count) {
    local float sums[GROUP];
    size_t me = get_local_id(0);
    float sum = 0;
    for (int k = 0; k < EACH; k++) {
        size_t i = (get_group_id(0) * EACH + k) * GROUP + me;
        if (i < count)
            sum += values[i];
    }
    sums[me] = sum;
    for (int width = GROUP / 2; width > 0; width /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (me < width)
            sums[me] += sums[me + width];
    }
    if (me == 0)
        atomic_add_float(total, sums[0]);
}
