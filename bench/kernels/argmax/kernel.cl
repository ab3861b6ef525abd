/* The column of the first greatest value in each row. */
kernel void argmax(global const float *restrict scores, global int *restrict out, int columns) {
    global const float *row = scores + get_global_id(0) * columns;
    int best = 0;
    float largest = row[0];
    for (int j = 1; j < columns; j++) {
        if (row[j] > largest) {
            largest = row[j];
            best = j;
        }
    }
    out[get_global_id(0)] = best;
}
