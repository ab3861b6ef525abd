/* The distance from each row of a to each row of b. Each task gathers a row of b once. */
#include "bench/tasks.isph"

#define PARAMETERS uniform const float a[], uniform const float b[], uniform float out[], \
    uniform int dimensions, uniform int rows, uniform int columns

task void part(PARAMETERS) {
    varying float *uniform point = uniform new varying float[dimensions];
    foreach (j = 0 ... columns) {
        for (uniform int k = 0; k < dimensions; k++)
            point[k] = b[j * dimensions + k];
        FOR_SHARE(i, rows) {
            float sum = 0;
            for (uniform int k = 0; k < dimensions; k++) {
                float apart = a[i * dimensions + k] - point[k];
                sum += apart * apart;
            }
            out[i * columns + j] = sqrt(sum);
        }
    }
    delete[] point;
}

export void run(PARAMETERS) {
    launch[TASKS] part(a, b, out, dimensions, rows, columns);
}
