/* A histogram of bytes, with one atomic for each. */
kernel void atomic_histogram(global const uchar *restrict bytes, global int *restrict bins) {
    atomic_inc(&bins[bytes[get_global_id(0)]]);
}
