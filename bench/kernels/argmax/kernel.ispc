/* The column of the first greatest value in each row. */
#include "bench/tasks.isph"

#define PARAMETERS uniform const float scores[], uniform int out[], uniform int columns, \
    uniform int rows

task void part(PARAMETERS) {
    FOR_SHARE(i, rows) {
        int best = 0;
        float largest = scores[i * columns];
        foreach (j = 0 ... columns) {
            float score = scores[i * columns + j];
            best = score > largest ? j : best;
            largest = max(largest, score);
        }
        out[i] = reduce_min(largest == reduce_max(largest) ? best : columns);
    }
}

export void run(PARAMETERS) {
    launch[TASKS] part(scores, out, columns, rows);
}
