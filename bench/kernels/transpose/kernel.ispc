/* The transpose of a matrix. */
#include "bench/tasks.isph"

#define PARAMETERS uniform const float a[], uniform float out[], uniform int rows, \
    uniform int columns

task void part(PARAMETERS) {
    FOR_SHARE(i, rows) {
        foreach (j = 0 ... columns)
            out[i * columns + j] = a[j * rows + i];
    }
}

export void run(PARAMETERS) {
    launch[TASKS] part(a, out, rows, columns);
}
