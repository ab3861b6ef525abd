/* The 32-bit FNV-1a hash of each row of bytes. */
#include "bench/tasks.isph"

#define PARAMETERS uniform const uint8 data[], uniform uint32 out[], uniform int columns, \
    uniform int rows

task void part(PARAMETERS) {
    foreach (i = SHARE(rows)) {
        uint32 hash = 2166136261u;
        for (uniform int j = 0; j < columns; j++)
            hash = (hash ^ data[i * columns + j]) * 16777619u;
        out[i] = hash;
    }
}

export void run(PARAMETERS) {
    launch[TASKS] part(data, out, columns, rows);
}
