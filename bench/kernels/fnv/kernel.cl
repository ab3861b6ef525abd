/* The 32-bit FNV-1a hash of each row of bytes. */
kernel void fnv(global const uchar *restrict data, global uint *restrict out, int columns) {
    size_t i = get_global_id(0);
    uint hash = 2166136261u;
    for (int j = 0; j < columns; j++)
        hash = (hash ^ data[i * columns + j]) * 16777619u;
    out[i] = hash;
}
