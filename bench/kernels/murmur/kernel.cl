/* MurmurHash3's final mix, modulo the number of buckets. */
kernel void murmur(global const uint *restrict keys, global int *restrict out, uint buckets) {
    size_t i = get_global_id(0);
    uint hash = keys[i];
    hash = (hash ^ hash >> 16) * 0x85ebca6bu;
    hash = (hash ^ hash >> 13) * 0xc2b2ae35u;
    out[i] = (hash ^ hash >> 16) % buckets;
}
