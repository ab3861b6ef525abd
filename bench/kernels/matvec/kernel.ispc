/* A dense matrix times a vector. */
#include "bench/tasks.isph"

#define PARAMETERS uniform const float a[], uniform const float x[], uniform float out[], \
    uniform int columns, uniform int rows

task void part(PARAMETERS) {
    FOR_SHARE(i, rows) {
        float sum = 0;
        foreach (j = 0 ... columns)
            sum += a[i * columns + j] * x[j];
        out[i] = reduce_add(sum);
    }
}

export void run(PARAMETERS) {
    launch[TASKS] part(a, x, out, columns, rows);
}
