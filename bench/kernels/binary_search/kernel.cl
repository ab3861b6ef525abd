/* Where each query would go in a sorted array. */
kernel void binary_search(global const float *restrict keys, global const float *restrict queries,
                          global int *restrict out, int length) {
    size_t i = get_global_id(0);
    int low = 0, high = length;
    while (low < high) {
        int middle = (low + high) >> 1, above = keys[middle] < queries[i];
        low = above ? middle + 1 : low;
        high = above ? high : middle;
    }
    out[i] = low;
}
