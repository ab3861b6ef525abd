/* The mean and standard deviation of each column. */
#include "bench/tasks.isph"

#define PARAMETERS uniform const float table[], uniform float means[], \
    uniform float deviations[], uniform int rows, uniform int columns

task void part(PARAMETERS) {
    foreach (j = SHARE(columns)) {
        float sum = 0, squares = 0;
        for (uniform int i = 0; i < rows; i++) {
            float value = table[i * columns + j];
            sum += value;
            squares += value * value;
        }
        float mean = sum / rows;
        means[j] = mean;
        deviations[j] = sqrt(squares / rows - mean * mean);
    }
}

export void run(PARAMETERS) {
    launch[TASKS] part(table, means, deviations, rows, columns);
}
