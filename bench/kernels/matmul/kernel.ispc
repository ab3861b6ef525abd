/* out = a b, with one program instance for each element. */
#include "bench/tasks.isph"

#define PARAMETERS uniform const float a[], uniform const float b[], uniform float out[], \
    uniform int depth, uniform int rows, uniform int columns

task void part(PARAMETERS) {
    FOR_SHARE(i, rows) {
        foreach (j = 0 ... columns) {
            float sum = 0;
            for (uniform int k = 0; k < depth; k++)
                sum += a[i * depth + k] * b[k * columns + j];
            out[i * columns + j] = sum;
        }
    }
}

export void run(PARAMETERS) {
    launch[TASKS] part(a, b, out, depth, rows, columns);
}
