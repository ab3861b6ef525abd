/* The mean and standard deviation of each column. */
kernel void column_stats(global const float *restrict table, global float *restrict means,
                         global float *restrict deviations, int rows, int columns) {
    int j = get_global_id(0);
    float sum = 0, squares = 0;
    for (int i = 0; i < rows; i++) {
        float value = table[i * columns + j];
        sum += value;
        squares += value * value;
    }
    float mean = sum / rows;
    means[j] = mean;
    deviations[j] = sqrt(squares / rows - mean * mean);
}
