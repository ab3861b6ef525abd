/* MurmurHash3's final mix, modulo the number of buckets. */
#include "bench/tasks.isph"

#define PARAMETERS uniform const uint32 keys[], uniform int out[], uniform uint32 buckets, \
    uniform int n

task void part(PARAMETERS) {
    foreach (i = SHARE(n)) {
        uint32 hash = keys[i];
        hash = (hash ^ hash >> 16) * 0x85ebca6bu;
        hash = (hash ^ hash >> 13) * 0xc2b2ae35u;
        out[i] = (hash ^ hash >> 16) % buckets;
    }
}

export void run(PARAMETERS) {
    launch[TASKS] part(keys, out, buckets, n);
}
