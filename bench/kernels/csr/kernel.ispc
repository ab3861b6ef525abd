/* A sparse matrix in compressed rows, times the vector x. */
#include "bench/tasks.isph"

#define PARAMETERS uniform const int starts[], uniform const int columns[], \
    uniform const float values[], uniform const float x[], uniform float out[], uniform int rows

task void part(PARAMETERS) {
    FOR_SHARE(row, rows) {
        float sum = 0;
        foreach (at = starts[row] ... starts[row + 1])
            sum += values[at] * x[columns[at]];
        out[row] = reduce_add(sum);
    }
}

export void run(PARAMETERS) {
    launch[TASKS] part(starts, columns, values, x, out, rows);
}
