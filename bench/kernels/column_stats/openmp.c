/* The mean and standard deviation of each column. */
#include "bench/openmp.h"

void run(const float *restrict table, float *restrict means, float *restrict deviations, int rows,
         int columns) {
#pragma omp parallel for SIMD
    for (int j = 0; j < columns; j++) {
        float sum = 0, squares = 0;
        for (int i = 0; i < rows; i++) {
            float value = table[i * columns + j];
            sum += value;
            squares += value * value;
        }
        float mean = sum / (float)rows;
        means[j] = mean;
        deviations[j] = sqrtf(squares / (float)rows - mean * mean);
    }
}
