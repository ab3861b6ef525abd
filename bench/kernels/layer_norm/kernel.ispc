/* Each row brought to mean 0 and variance 1, and then scaled and shifted. */
#include "bench/tasks.isph"

#define PARAMETERS uniform const float x[], uniform const float gain[], \
    uniform const float bias[], uniform float out[], uniform int columns, uniform int rows

task void part(PARAMETERS) {
    FOR_SHARE(i, rows) {
        uniform const float *uniform row = x + i * columns;
        float sum = 0, squares = 0;
        foreach (j = 0 ... columns)
            sum += row[j];
        uniform float mean = reduce_add(sum) / columns;
        foreach (j = 0 ... columns)
            squares += (row[j] - mean) * (row[j] - mean);
        uniform float scale = rsqrt(reduce_add(squares) / columns + 1e-5f);
        foreach (j = 0 ... columns)
            out[i * columns + j] = (row[j] - mean) * scale * gain[j] + bias[j];
    }
}

export void run(PARAMETERS) {
    launch[TASKS] part(x, gain, bias, out, columns, rows);
}
