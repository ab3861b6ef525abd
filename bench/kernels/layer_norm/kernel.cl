/* Each row brought to mean 0 and variance 1, and then scaled and shifted. */
kernel void layer_norm(global const float *restrict x, global const float *restrict gain,
                       global const float *restrict bias, global float *restrict out, int columns) {
    size_t i = get_global_id(0);
    global const float *row = x + i * columns;
    float mean = 0, variance = 0;
    for (int j = 0; j < columns; j++)
        mean += row[j];
    mean /= columns;
    for (int j = 0; j < columns; j++)
        variance += (row[j] - mean) * (row[j] - mean);
    float scale = rsqrt(variance / columns + 1e-5f);
    for (int j = 0; j < columns; j++)
        out[i * columns + j] = (row[j] - mean) * scale * gain[j] + bias[j];
}
