/* The softmax of each row. */
#include "bench/tasks.isph"

#define PARAMETERS uniform const float x[], uniform float out[], uniform int columns, \
    uniform int rows

task void part(PARAMETERS) {
    FOR_SHARE(i, rows) {
        uniform const float *uniform row = x + i * columns;
        uniform float *uniform result = out + i * columns;
        float large = row[0], sum = 0;
        foreach (j = 0 ... columns)
            large = max(large, row[j]);
        uniform float largest = reduce_max(large);
        foreach (j = 0 ... columns) {
            float power = exp(row[j] - largest);
            result[j] = power;
            sum += power;
        }
        uniform float scale = 1 / reduce_add(sum);
        foreach (j = 0 ... columns)
            result[j] *= scale;
    }
}

export void run(PARAMETERS) {
    launch[TASKS] part(x, out, columns, rows);
}
