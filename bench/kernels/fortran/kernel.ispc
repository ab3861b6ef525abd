/* A matrix in Fortran order, plus the outer product of two vectors. */
#include "bench/tasks.isph"

#define PARAMETERS uniform const float a[], uniform const float x[], uniform const float y[], \
    uniform float out[], uniform int rows, uniform int columns

task void part(PARAMETERS) {
    FOR_SHARE(j, columns) {
        foreach (i = 0 ... rows)
            out[j * rows + i] = a[j * rows + i] + x[i] * y[j];
    }
}

export void run(PARAMETERS) {
    launch[TASKS] part(a, x, y, out, rows, columns);
}
