/* A histogram of bytes: 16 for each item into local bins, then one global atomic for each bin. */
enum { GROUP = 256, EACH = 16 };

kernel void histogram(global const uchar *restrict bytes, global int *restrict bins, int count) {
    local int counts[GROUP];
    size_t me = get_local_id(0);
    counts[me] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < EACH; k++) {
        size_t i = (get_group_id(0) * EACH + k) * GROUP + me;
        if (i < count)
            atomic_inc(&counts[bytes[i]]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (counts[me] != 0)
        atomic_add(&bins[me], counts[me]);
}
