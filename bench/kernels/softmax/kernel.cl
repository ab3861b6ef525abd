/* The softmax of each row. */
kernel void softmax(global const float *restrict x, global float *restrict out, int columns) {
    global const float *row = x + get_global_id(0) * columns;
    global float *result = out + get_global_id(0) * columns;
    float largest = row[0], sum = 0;
    for (int j = 1; j < columns; j++)
        largest = fmax(largest, row[j]);
    for (int j = 0; j < columns; j++) {
        result[j] = exp(row[j] - largest);
        sum += result[j];
    }
    for (int j = 0; j < columns; j++)
        result[j] /= sum;
}
